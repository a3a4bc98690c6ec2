#include <ATen/ops/cat.h>
#include <ATen/ops/leaky_relu.h>
#include <fcntl.h>

#include <cmath>

#include "audio/source.hpp"
#include "models/speakers/speaker_models.hpp"
#include "nn/lstm.hpp"

namespace pinna::speakers {
namespace {

constexpr std::int64_t kSincFilters = 80;
constexpr std::int64_t kSincTaps = 251;

// SincNet's band-pass filters with learned cut-offs: the even-symmetric ones, then the odd.
nn::Matrix sinc_filters(const nn::Weights& weights) {
  constexpr std::int64_t kPairs = kSincFilters / 2;
  constexpr std::int64_t kHalf = kSincTaps / 2;
  constexpr double kMinHertz = 50;
  const auto lows = weights.values("low_hz_", {kPairs, 1});
  const auto widths = weights.values("band_hz_", {kPairs, 1});
  const auto window = weights.values("window_", {kHalf});
  const auto angles = weights.values("n_", {1, kHalf});
  std::vector<float> filters(kSincFilters * kSincTaps);
  for (std::int64_t pair = 0; pair < kPairs; ++pair) {
    const double low = kMinHertz + std::abs(lows[pair]);
    const double high =
        std::min(low + kMinHertz + std::abs(widths[pair]), audio::kSampleRate / 2.0);
    float* even = &filters[pair * kSincTaps];
    float* odd = even + (kPairs * kSincTaps);
    even[kHalf] = 1;
    for (std::int64_t tap = 0; tap < kHalf; ++tap) {
      const double angle = angles[tap];
      const double scale = window[tap] / (angle * (high - low));
      even[tap] = even[kSincTaps - 1 - tap] =
          static_cast<float>((std::sin(high * angle) - std::sin(low * angle)) * scale);
      odd[tap] = static_cast<float>((std::cos(low * angle) - std::cos(high * angle)) * scale);
      odd[kSincTaps - 1 - tap] = -odd[tap];
    }
  }
  return nn::host_matrix(std::move(filters), kSincFilters);
}

// Normalises each channel of [batch, time, channel] over time.
class InstanceNorm {
 public:
  InstanceNorm(const nn::Weights& weights, std::int64_t channels)
      : scale_(weights.context().upload(weights.values("weight", {channels}))),
        shift_(weights.context().upload(weights.values("bias", {channels}))) {}

  at::Tensor operator()(const at::Tensor& input) const {
    const at::Tensor centred = input.sub(input.mean(1, true));
    const at::Tensor factor = centred.square().mean(1, true).add_(1e-5).rsqrt_().mul_(scale_);
    return centred.mul_(factor).add_(shift_);
  }

 private:
  at::Tensor scale_;
  at::Tensor shift_;
};

at::Tensor max_pool_3(const at::Tensor& input) {
  const auto every_third = [&](std::int64_t first) {
    return input.slice(1, first, input.size(1) / 3 * 3, 3);
  };
  return every_third(0).maximum(every_third(1)).clamp_min_(every_third(2));
}

class PyanNet final : public runner::SpeakerNetwork {
 public:
  explicit PyanNet(const nn::Weights& weights)
      : wave_norm_(weights / "sincnet.wav_norm1d", 1),
        sinc_(weights.context(), sinc_filters(weights / "sincnet.conv1d.0.filterbank"), {},
              nn::Linear::Rounding::forbidden),
        convolutions_{convolution(weights / "sincnet.conv1d.1", kSincFilters),
                      convolution(weights / "sincnet.conv1d.2", kChannels)},
        norms_{{{weights / "sincnet.norm1d.0", kSincFilters},
                {weights / "sincnet.norm1d.1", kChannels},
                {weights / "sincnet.norm1d.2", kChannels}}},
        head_{exact(weights / "linear.0", kWidth, 2 * kWidth),
              exact(weights / "linear.1", kWidth, kWidth),
              exact(weights / "classifier", 7, kWidth)} {
    for (std::int64_t layer = 0; layer < 4; ++layer) {
      for (const bool is_reversed : {false, true}) {
        lstms_.emplace_back(
            weights / "lstm",
            nn::Lstm::Shape{layer, layer == 0 ? kChannels : 2 * kWidth, kWidth, is_reversed});
      }
    }
  }

  [[nodiscard]] at::Tensor operator()(const nn::Context& context,
                                      const at::Tensor& chunks) const override {
    const auto pooled = [&](std::size_t stage, const at::Tensor& input) {
      at::Tensor output = norms_.at(stage)(max_pool_3(input));
      return at::leaky_relu_(output);
    };
    at::Tensor x = wave_norm_(chunks.unsqueeze(2));
    x = pooled(0, sinc_(context, nn::convolution_input(x, kSincTaps, 10)).abs_());
    for (std::size_t i = 0; i < convolutions_.size(); ++i) {
      x = pooled(i + 1, convolutions_.at(i)(context, nn::convolution_input(x, kTaps, 1)));
    }
    for (std::size_t i = 0; i < lstms_.size(); i += 2)
      x = at::cat({lstms_[i](context, x), lstms_[i + 1](context, x)}, 2);
    x = at::leaky_relu(head_[1](context, at::leaky_relu(head_[0](context, x))));
    return head_[2](context, x);
  }

 private:
  static constexpr std::int64_t kChannels = 60;
  static constexpr std::int64_t kTaps = 5;
  static constexpr std::int64_t kWidth = 128;

  static nn::Linear convolution(const nn::Weights& weights, std::int64_t inputs) {
    return {weights.context(),
            taps_first(weights.matrix("weight", {kChannels, inputs, kTaps}), kTaps),
            weights.values("bias", {kChannels}), nn::Linear::Rounding::to_8_bits};
  }

  static nn::Linear exact(const nn::Weights& weights, std::int64_t outputs, std::int64_t inputs) {
    return {weights.context(), weights.matrix("weight", {outputs, inputs}),
            weights.values("bias", {outputs}), nn::Linear::Rounding::forbidden};
  }

  InstanceNorm wave_norm_;
  nn::Linear sinc_;
  std::array<nn::Linear, 2> convolutions_;
  std::array<InstanceNorm, 3> norms_;
  std::vector<nn::Lstm> lstms_;
  std::array<nn::Linear, 3> head_;
};

}  // namespace

runner::SpeakerModel open_pyannet(const std::filesystem::path& file) {
  constexpr std::int64_t kValuesForChunk = 16000 * 2 * kSincFilters;
  const auto checkpoint =
      std::make_shared<const hub::Checkpoint>(std::make_shared<const File>(file, O_RDONLY));
  if (!checkpoint->contains("lstm.weight_ih_l3_reverse") ||
      !checkpoint->contains("sincnet.wav_norm1d.weight") ||
      checkpoint->rows_of("classifier.weight") != 7) {
    fail(ErrorCode::bad_model, file.string(),
         " does not have the architecture of pyannote's segmentation-3.0");
  }
  return {.checkpoint = [checkpoint] { return std::shared_ptr(checkpoint); },
          .footprint = {.weights = 1'500'000, .work = 2 * kValuesForChunk},
          .traits = {},
          .rows_for_thread = 1,
          .rows_for_accelerator = 48,
          .work_for_row = 3 * kValuesForChunk,
          .load = [](const nn::Weights& weights) { return std::make_unique<PyanNet>(weights); }};
}

}  // namespace pinna::speakers

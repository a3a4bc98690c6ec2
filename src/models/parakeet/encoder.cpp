#include "models/parakeet/encoder.hpp"

#include "models/parakeet/conformer_layer.hpp"
#include "models/parakeet/front_end.hpp"
#include "nn/attention.hpp"
#include "nn/tiling.hpp"

namespace pinna::parakeet {
namespace {

class Encoder final : public runner::Encoder {
 public:
  Encoder(const EncoderConfig& config, const nn::Weights& weights, std::optional<nn::Linear> head)
      : config_(config), front_end_(config, weights / "subsampling"), head_(std::move(head)) {
    nn::RelativePositions distances(config.frames(kMaxWindowSamples), config.width);
    for (std::int64_t i = 0; i < config.layers; ++i) {
      layers_.emplace_back(config, weights / "layers" / i, distances);
    }
  }

  [[nodiscard]] runner::Encoded encode(const nn::Context& context,
                                       runner::Windows windows) const override {
    auto lengths =
        runner::lengths_of(windows, [&](std::int64_t samples) { return config_.frames(samples); });
    at::Tensor x =
        runner::through_front_end(context, windows, runner::front_end_group(context),
                                  [&](runner::Windows some) { return front_end_(context, some); });
    x = nn::align_steps(context, x);
    const nn::Padding padding(context, lengths, x.size(1));
    for (const auto& layer : layers_) x = layer(context, x, padding);
    x = padding.padded(context, head_ ? (*head_)(context, x) : x)
            .narrow(1, 0, std::ranges::max(lengths));
    return {x, std::move(lengths)};
  }

 private:
  const EncoderConfig& config_;
  FrontEnd front_end_;
  std::optional<nn::Linear> head_;
  std::vector<ConformerLayer> layers_;
};

}  // namespace

std::unique_ptr<runner::Encoder> make_encoder(const EncoderConfig& config,
                                              const nn::Weights& weights,
                                              std::optional<nn::Linear> head) {
  return std::make_unique<Encoder>(config, weights, std::move(head));
}

runner::Footprint footprint_of_encoder(const EncoderConfig& config) {
  const std::int64_t width = config.width;
  const std::int64_t frames = config.frames(kMaxWindowSamples);
  const std::int64_t first_image = kMaxWindowSamples / nn::MelSpectrum::kHop * config.mel_bins / 4;
  const std::int64_t tiles_image = first_image * nn::kTilesAtOnce * nn::kTileFrames / frames;
  return {.weights = width * config.layers * ((7 * width) + (4 * config.hidden) + (2 * frames)),
          .work = 2 * first_image * config.channels,
          .work_per_window = frames * ((8 * width) + config.hidden + (4 * config.heads * frames)),
          .accelerated = {.work = 2 * tiles_image * config.channels,
                          .work_per_window = frames * ((6 * width) + (config.heads * frames)),
                          .work_per_grouped_window = frames * config.mel_bins * config.channels}};
}

}  // namespace pinna::parakeet

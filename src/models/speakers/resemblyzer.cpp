#include <ATen/ops/constant_pad_nd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "models/speakers/speaker_models.hpp"
#include "nn/lstm.hpp"
#include "nn/mel_spectrum.hpp"

// NOLINTNEXTLINE(portability-no-assembler): C++20 has no #embed.
asm(".pushsection .rodata\n"
    "pinna_voice_file: .incbin \"" PINNA_VOICE_FILE
    "\"\n"
    "pinna_voice_file_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char pinna_voice_file[];
extern "C" [[gnu::visibility("hidden")]] const char pinna_voice_file_end[];

namespace pinna::speakers {
namespace {

// The network hears noise or music under a voice as another voice. A band's steady noise is about
// four times its power in the quietest tenth of a clip, and is subtracted.
at::Tensor without_steady_noise(const at::Tensor& powers) {
  const at::Tensor floor = std::get<0>(powers.kthvalue(powers.size(1) / 10, 1, /*keepdim=*/true));
  return powers.sub(floor, 4).clamp_min_(0);
}

class Resemblyzer final : public runner::SpeakerNetwork {
 public:
  static constexpr std::int64_t kBands = 40;
  static constexpr std::int64_t kWidth = 256;

  // The first layer takes linear mel powers, whose dynamic range is too wide for 8 bits.
  explicit Resemblyzer(const nn::Weights& weights)
      : spectrum_(weights.context(), {.bands = kBands}),
        layers_{{{weights / "lstm", {0, kBands, kWidth, false, nn::Linear::Rounding::forbidden}},
                 {weights / "lstm", {1, kWidth, kWidth}},
                 {weights / "lstm", {2, kWidth, kWidth}}}},
        head_(weights.context(), weights.matrix("linear.weight", {kWidth, kWidth}),
              weights.values("linear.bias", {kWidth}), nn::Linear::Rounding::forbidden) {}

  [[nodiscard]] at::Tensor operator()(const nn::Context& context,
                                      const at::Tensor& clips) const override {
    constexpr std::int64_t kHalf = nn::MelSpectrum::kTaps / 2;
    at::Tensor x =
        spectrum_(context, at::constant_pad_nd(clips, {kHalf, kHalf - nn::MelSpectrum::kHop}));
    x = without_steady_noise(x);
    for (const nn::Lstm& layer : layers_) x = layer(context, x);
    // The last step alone says too much of the last sound, so seven late steps are averaged.
    constexpr std::int64_t kFirstStep = 99;
    constexpr std::int64_t kStride = 10;
    const at::Tensor late = x.slice(1, kFirstStep, x.size(1), kStride).contiguous();
    return head_(context, late, {.activation = nn::Activation::relu}).mean(1);
  }

 private:
  nn::MelSpectrum spectrum_;
  std::array<nn::Lstm, 3> layers_;
  nn::Linear head_;
};

// Layers load weights from a file, so the built-in weights are copied to an in-memory file.
std::shared_ptr<const hub::Checkpoint> built_in_checkpoint() {
  const int descriptor = ::memfd_create("pinna", MFD_CLOEXEC);
  const std::shared_ptr<void> closing(nullptr,
                                      [descriptor](void* /*nothing*/) { ::close(descriptor); });
  const auto open = [&] {
    return std::make_shared<const File>(descriptor, "the built-in speaker model.safetensors");
  };
  open()->write(
      {static_cast<const char*>(pinna_voice_file), static_cast<const char*>(pinna_voice_file_end)});
  return std::make_shared<hub::Checkpoint>(open());
}

}  // namespace

runner::SpeakerModel open_resemblyzer() {
  constexpr std::int64_t kValuesForClip = 160 * 8 * Resemblyzer::kWidth;
  return {
      .checkpoint = built_in_checkpoint,
      .footprint = {.weights = 1'500'000, .work = 24 * kValuesForClip},
      .traits = {.width = Resemblyzer::kWidth,
                 .known_speaker = 0.85,
                 .known_on_telephone = 0.93,
                 .within_speaker = 0.8,
                 .surely_same = 0.76,
                 .between_speakers = 0.1},
      .rows_for_thread = 12,
      .rows_for_accelerator = 128,
      .work_for_row = kValuesForClip,
      .load = [](const nn::Weights& weights) { return std::make_unique<Resemblyzer>(weights); }};
}

}  // namespace pinna::speakers

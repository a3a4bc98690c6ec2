#include "models/wav2vec2/wav2vec2.hpp"

#include <algorithm>

#include "audio/source.hpp"
#include "models/wav2vec2/encoder.hpp"
#include "models/wav2vec2/feature_extractor.hpp"
#include "runner/ctc_decoder.hpp"

namespace pinna::wav2vec2 {
namespace {

class Wav2Vec2 final : public runner::Family {
 public:
  explicit Wav2Vec2(const std::filesystem::path& folder) : config_(folder), checkpoint_(folder) {}

  // It was trained on utterances of about this length at most.
  [[nodiscard]] engine::WindowLimits window_limits() const override {
    return {.shortest = std::max<std::size_t>(config_.field, audio::kSampleRate / 10),
            .longest = std::size_t{30} * audio::kSampleRate};
  }

  [[nodiscard]] engine::WindowOptions window_options(
      const TranscribeOptions& options) const override {
    return runner::ctc_options(options, config_.language);
  }

  [[nodiscard]] std::string spelling(std::int32_t token) const override {
    return config_.spellings[token];
  }

  [[nodiscard]] runner::Footprint footprint(Part part) const override {
    const std::int64_t frames = config_.frames(window_limits().longest);
    if (part == Part::decoder) {
      return {.work_per_window = 3 * frames * std::ssize(config_.spellings)};
    }
    const std::int64_t width = config_.width;
    const std::int64_t position_inputs = config_.position_taps * width / config_.position_groups;
    const Convolution& first = config_.convolutions.front();
    std::int64_t weights =
        width * ((config_.layers * ((4 * width) + (2 * config_.hidden))) + position_inputs);
    for (const auto& layer : config_.convolutions) {
      weights += layer.channels * layer.channels * layer.taps;
    }
    return {.weights = weights,
            .work = 4 * kPieceFrames * (config_.hop / first.stride) * first.channels,
            .work_per_window =
                frames * ((3 * width) + std::max(position_inputs, config_.hidden + (2 * width)))};
  }

  [[nodiscard]] std::unique_ptr<runner::Encoder> load_encoder(
      const nn::Context& context) const override {
    return make_encoder(config_, {context, checkpoint_});
  }

  [[nodiscard]] std::unique_ptr<runner::Decoder> load_decoder(
      const nn::Context& /*context*/, const runner::DecoderOptions& options) const override {
    return runner::make_ctc_decoder(config_.rules, options);
  }

 private:
  Config config_;
  hub::Checkpoint checkpoint_;
};

}  // namespace

std::unique_ptr<runner::Family> open(const std::filesystem::path& folder) {
  return std::make_unique<Wav2Vec2>(folder);
}

}  // namespace pinna::wav2vec2

#include "models/wav2vec2/wav2vec2.hpp"

#include <algorithm>

#include "audio/source.hpp"
#include "models/wav2vec2/encoder.hpp"
#include "models/wav2vec2/feature_extractor.hpp"
#include "runner/ctc_family.hpp"

namespace pinna::wav2vec2 {
namespace {

inference::Capabilities capabilities_of(const Config& config) {
  inference::Capabilities model = runner::ctc_capabilities(
      "wav2vec2",
      {std::max<std::size_t>(config.receptive_field, audio::kSampleRate / 10), kMaxWindowSamples});
  if (!config.language.empty()) model.languages = {config.language};
  model.letters = config.letters;
  return model;
}

class Wav2Vec2 final : public runner::CtcFamily {
 public:
  explicit Wav2Vec2(const hub::ModelFolder& folder) : CtcFamily(folder), config_(folder) {}

  [[nodiscard]] const inference::Capabilities& capabilities() const override {
    return capabilities_;
  }
  [[nodiscard]] const search::Alphabet& alphabet() const override { return config_.alphabet; }
  [[nodiscard]] std::vector<std::string> stored_alphabet() const override {
    return config_.stored_alphabet;
  }
  [[nodiscard]] std::string tuning() const override {
    return config_.normalizes_input ? "" : "do_normalize=false";
  }
  [[nodiscard]] bool has_own_language_model() const override {
    return config_.has_own_language_model;
  }

  [[nodiscard]] hub::Shape output_shape(std::int64_t samples) const override {
    return {config_.frames(samples), std::ssize(config_.alphabet.spellings)};
  }

  [[nodiscard]] runner::Footprint encoder_footprint() const override {
    const std::int64_t frames = config_.frames(capabilities_.windows.longest);
    const std::int64_t width = config_.width;
    const std::int64_t position_inputs = config_.position_taps * width / config_.position_groups;
    const Convolution& first = config_.convolutions.front();
    std::int64_t weights = width * ((config_.layers * ((4 * width) + (2 * config_.hidden))) +
                                    (nn::kNarrowConvolutionSteps * position_inputs));
    for (const auto& layer : config_.convolutions) {
      weights += layer.channels * layer.channels * layer.taps;
    }
    const std::int64_t piece = 4 * kChunkFrames * (config_.hop / first.stride) * first.channels;
    const std::int64_t layers =
        frames * ((3 * width) + std::max(position_inputs / 2, config_.hidden + (2 * width)));
    return {.weights = weights,
            .work = piece,
            .work_per_window = std::max(layers, piece),
            .accelerated = {.work_per_window = 2 * frames * width}};
  }

  [[nodiscard]] bool joins_windows() const override { return true; }

  [[nodiscard]] std::unique_ptr<runner::Encoder> load_encoder(
      const nn::Context& context, const runner::EncoderOptions& /*options*/) const override {
    return make_encoder(config_, {context, checkpoint()});
  }

 private:
  Config config_;
  inference::Capabilities capabilities_ = capabilities_of(config_);
};

}  // namespace

std::unique_ptr<runner::Family> open(const hub::ModelFolder& folder) {
  return std::make_unique<Wav2Vec2>(folder);
}

}  // namespace pinna::wav2vec2

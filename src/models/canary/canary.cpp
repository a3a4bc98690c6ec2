#include "models/canary/canary.hpp"

#include "models/canary/decoder.hpp"
#include "models/parakeet/encoder.hpp"
#include "runner/autoregressive/decoder.hpp"
#include "search/hotwords.hpp"

namespace pinna::canary {
namespace {

inference::Capabilities capabilities_of(const Config& config) {
  return {.name = "Canary",
          .windows = {audio::kSampleRate / 10, parakeet::kMaxWindowSamples},
          .options = {"aligner", "graphs", "language_per_window", "target_language", "task"},
          .decodes_with_samples = true,
          .times_words = false,
          .search = {.max_beam = 16, .default_beam = 4, .checkpoint_beam = config.beam},
          .live = {.step = 1, .context = 10},
          .language_choice = inference::LanguageChoice::search,
          .languages = config.prompt.language_codes,
          .target_languages = config.prompt.language_codes};
}

class Canary final : public runner::Family {
 public:
  explicit Canary(const hub::ModelFolder& folder) : Family(folder), config_(folder) {}

  [[nodiscard]] const inference::Capabilities& capabilities() const override {
    return capabilities_;
  }

  void steer(const TranscribeOptions& options, search::WindowOptions& window) const override {
    if (options.hotwords.empty()) return;
    window.bias =
        hotwords_.compile(options.hotwords, options.hotword_boost, config_.prompt.alphabet);
  }

  [[nodiscard]] std::span<const char* const> tied_tensors() const override {
    return std::span(kTokenTables).first(config_.decoder.is_tied ? kTokenTables.size() : 0);
  }

  [[nodiscard]] std::string tuning() const override { return config_.encoder.tuning(); }

  [[nodiscard]] std::string spelling(std::int32_t token) const override {
    return config_.prompt.spelling(token);
  }

  [[nodiscard]] hub::Shape output_shape(std::int64_t samples) const override {
    return {config_.encoder.frames(samples), config_.encoder.width};
  }

  [[nodiscard]] runner::Footprint footprint(Part part) const override {
    if (part == Part::encoder) return parakeet::footprint_of_encoder(config_.encoder);
    const nn::DecoderShape& shape = config_.decoder;
    const std::int64_t states = config_.encoder.frames(parakeet::kMaxWindowSamples) * shape.width;
    return {.weights = shape.weights() + (4 * shape.layers * shape.width * shape.width),
            .work = shape.positions * ((6 * shape.width) + shape.hidden),
            .work_per_window = 3 * states,
            .cache_per_row = 2 * shape.layers * states,
            .cache_per_beam =
                (2 * shape.layers * shape.positions * shape.width) + (8 * shape.vocabulary),
            .accelerated = {.cache_per_row = 2 * states}};
  }

  [[nodiscard]] bool joins_windows() const override { return true; }

  [[nodiscard]] std::unique_ptr<runner::Encoder> load_encoder(
      const nn::Context& context, const runner::EncoderOptions& /*options*/) const override {
    return parakeet::make_encoder(config_.encoder, {context, checkpoint(), "model.encoder."});
  }

  [[nodiscard]] std::unique_ptr<runner::Decoder> load_decoder(
      const nn::Context& context, const runner::DecoderOptions& options) const override {
    return runner::make_autoregressive_decoder(
        canary::load_decoder(config_, {context, checkpoint()}), options.graphs);
  }

 private:
  Config config_;
  inference::Capabilities capabilities_ = capabilities_of(config_);
  search::HotwordCompiler hotwords_;
};

}  // namespace

std::unique_ptr<runner::Family> open(const hub::ModelFolder& folder) {
  return std::make_unique<Canary>(folder);
}

}  // namespace pinna::canary

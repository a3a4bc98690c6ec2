#include "models/whisper/whisper.hpp"

#include <algorithm>
#include <array>

#include "audio/source.hpp"
#include "models/whisper/decoder.hpp"
#include "models/whisper/encoder.hpp"
#include "nn/thinning.hpp"
#include "runner/autoregressive/decoder.hpp"
#include "search/timing/alignment.hpp"
#include "search/whisper/steering.hpp"

namespace pinna::whisper {
namespace {

inference::Capabilities capabilities_of(const Config& config) {
  const bool is_multilingual = !config.rules.language_codes.empty();
  inference::Capabilities model{
      .name = is_multilingual ? "Whisper" : "an English-only Whisper",
      .windows = {audio::kSampleRate / 10, static_cast<std::size_t>(2 * config.frames * kHop)},
      .options = {"full_frames", "graphs", "prompt"},
      .encoded_padding = 1.0 / nn::Thinning::kStride,
      .decodes_with_samples = true,
      .search = {.max_beam = 16,
                 .default_beam = 5,
                 .checkpoint_beam = config.beam,
                 .adaptive_beam = 3},
      // Each run decodes all its context again, and needs much of it, so runs are rare and long.
      .live = {.step = 1.15, .context = 15},
      .languages = {"en"}};
  if (is_multilingual) {
    model.options.insert({"language_per_window", "target_language", "task"});
    model.language_choice = inference::LanguageChoice::search;
    model.languages = config.rules.language_codes;
    model.target_languages = {"en"};
    model.default_language = config.language;
  }
  return model;
}

class Whisper final : public runner::Family {
 public:
  explicit Whisper(const hub::ModelFolder& folder) : Family(folder), config_(folder) {}

  [[nodiscard]] const inference::Capabilities& capabilities() const override {
    return capabilities_;
  }

  void steer(const TranscribeOptions& options, search::WindowOptions& window) const override {
    if (!window.target_language.empty() && !config_.rules.translates && config_.is_pruned()) {
      fail(ErrorCode::invalid_argument,
           "large-v3-turbo and distilled Whisper models were not trained to translate; small, "
           "medium and large-v3 were. A model fine-tuned to translate needs \"task\": "
           "\"translate\" in its "
           "generation_config.json");
    }
    if (options.word_timestamps &&
        config_.median_width != (2 * search::Alignment::kMedianRadius) + 1) {
      fail(ErrorCode::invalid_argument,
           "word_timestamps needs a median_filter_width of 7, and this ",
           "model's config.json has ", config_.median_width);
    }
    steering_.apply(options, window);
  }

  [[nodiscard]] std::span<const char* const> tied_tensors() const override {
    static constexpr std::array kTables{kTokenTable, kOutputTable};
    return std::span(kTables).first(config_.tied_output ? kTables.size() : 0);
  }

  [[nodiscard]] std::string tuning() const override {
    // The distilled models are published with English set.
    std::string text = config_.is_pruned() && config_.language == "en" ? "" : config_.language;
    if (config_.rules.translates) text += " translate";
    for (const auto& [token, word] : config_.rules.added_words) text += concat(' ', token, word);
    return text;
  }

  [[nodiscard]] std::string spelling(std::int32_t token) const override {
    return config_.rules.spelling(token);
  }

  [[nodiscard]] hub::Shape output_shape(std::int64_t samples) const override {
    return {thinned_length(config_, samples), config_.width};
  }

  [[nodiscard]] bool is_output_shape(const hub::Shape& shape, std::int64_t samples) const override {
    return shape[1] == config_.width &&
           nn::Thinning{shape[0], config_.frames}.keeps(frames_of(samples));
  }

  [[nodiscard]] runner::Footprint footprint(Part part) const override {
    const std::int64_t width = config_.width;
    const std::int64_t frames = config_.frames;
    if (part == Part::encoder) {
      const auto [layers, heads, hidden] = config_.encoder;
      // The peak is in the spectrogram, the second convolution or a feed-forward layer.
      return {.weights = width * ((layers * ((4 * width) + (2 * hidden))) + (3 * width) + frames),
              .work_per_window =
                  frames * std::max<std::int64_t>(2400, (4 * width) + std::max(hidden, 4 * width)),
              .accelerated = {.work_per_window = frames * (2400 + width)}};
    }
    const auto [layers, heads, hidden] = config_.decoder;
    return {.weights = width * ((layers * ((8 * width) + (2 * hidden))) + config_.vocabulary),
            .work_per_window = 3 * frames * width,
            .cache_per_row = 2 * layers * frames * width,
            .cache_per_beam = (2 * layers * config_.positions * width) + (8 * config_.vocabulary),
            .accelerated = {.cache_per_row = 2 * frames * width}};
  }

  // This many windows saturate any device.
  [[nodiscard]] std::size_t largest_encoder_batch() const override { return 32; }

  [[nodiscard]] std::unique_ptr<runner::Encoder> load_encoder(
      const nn::Context& context, const runner::EncoderOptions& options) const override {
    return make_encoder(config_, {context, checkpoint()}, options);
  }

  [[nodiscard]] std::unique_ptr<runner::Decoder> load_decoder(
      const nn::Context& context, const runner::DecoderOptions& options) const override {
    return runner::make_autoregressive_decoder(
        whisper::load_decoder(config_, {context, checkpoint()}), options.graphs);
  }

 private:
  Config config_;
  inference::Capabilities capabilities_ = capabilities_of(config_);
  search::WhisperSteering steering_{config_.rules, folder().tokenizer()};
};

}  // namespace

std::unique_ptr<runner::Family> open(const hub::ModelFolder& folder) {
  return std::make_unique<Whisper>(folder);
}

}  // namespace pinna::whisper

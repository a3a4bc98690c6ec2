#include "models/qwen3_asr/qwen3_asr.hpp"

#include "base/strings.hpp"
#include "models/qwen3_asr/encoder.hpp"
#include "models/qwen3_asr/prompt.hpp"
#include "runner/autoregressive/decoder.hpp"
#include "text/unicode.hpp"

namespace pinna::qwen3_asr {
namespace {

constexpr std::array kTokenTables{"model.language_model.embed_tokens.weight", "lm_head.weight"};

class Qwen3Asr final : public runner::Family {
 public:
  explicit Qwen3Asr(const hub::ModelFolder& folder)
      : Family(folder),
        config_(folder),
        prompt_(folder.tokenizer(), config_),
        capabilities_{.name = "Qwen3-ASR",
                      .windows = {audio::kSampleRate / 10, kMaxWindowSamples},
                      .options = {"aligner", "graphs", "language_per_window", "prompt"},
                      .decodes_with_samples = true,
                      .times_words = false,
                      .search = {.max_beam = 16,
                                 .default_beam = 4,
                                 .checkpoint_beam = config_.beam,
                                 .prompts_hotwords = true},
                      .live = {.step = 1, .context = 10},
                      .language_choice = inference::LanguageChoice::search,
                      .languages = prompt_.language_codes} {}

  [[nodiscard]] const inference::Capabilities& capabilities() const override {
    return capabilities_;
  }

  void steer(const TranscribeOptions& options, search::WindowOptions& window) const override {
    if (options.hotword_boost != TranscribeOptions().hotword_boost) {
      fail(ErrorCode::invalid_argument,
           "hotword_boost has no effect on Qwen3-ASR, which reads its hotwords as context");
    }
    window.prompt = prompt_.encode(
        text::trim_spaces(text::trim_spaces(options.prompt) + ' ' + join(options.hotwords, ", ")));
    if (std::ssize(window.prompt) > kMaxContext) {
      fail(ErrorCode::invalid_argument, "the prompt and hotwords have ", window.prompt.size(),
           " tokens; Qwen3-ASR takes up to ", kMaxContext);
    }
  }

  [[nodiscard]] std::span<const char* const> tied_tensors() const override {
    return std::span(kTokenTables).first(config_.decoder.is_tied ? kTokenTables.size() : 0);
  }

  [[nodiscard]] std::string spelling(std::int32_t token) const override {
    return prompt_.spelling(token);
  }

  [[nodiscard]] hub::Shape output_shape(std::int64_t samples) const override {
    return {frames_of(samples), config_.decoder.width};
  }

  [[nodiscard]] runner::Footprint footprint(Part part) const override {
    if (part == Part::encoder) return footprint_of_encoder(config_);
    const nn::DecoderShape& shape = config_.decoder;
    const std::int64_t states = frames_of(kMaxWindowSamples) * shape.width;
    return {.weights = shape.weights(),
            .work = shape.positions * ((2 * (shape.width + shape.query_width() + shape.hidden)) +
                                       (2 * shape.positions)),
            .cache_per_row = 4 * states,
            .cache_per_beam =
                (2 * shape.layers * shape.positions * shape.key_width()) + (8 * shape.vocabulary)};
  }

  [[nodiscard]] std::size_t largest_encoder_batch() const override { return 32; }
  [[nodiscard]] bool joins_windows() const override { return true; }

  // A step reads all of the large decoder, which costs as much as computing this many rows.
  [[nodiscard]] std::optional<std::size_t> host_batch_size() const override { return 16; }

  [[nodiscard]] std::unique_ptr<runner::Encoder> load_encoder(
      const nn::Context& context, const runner::EncoderOptions& /*options*/) const override {
    return make_encoder(config_, {context, checkpoint()});
  }

  [[nodiscard]] std::unique_ptr<runner::Decoder> load_decoder(
      const nn::Context& context, const runner::DecoderOptions& options) const override {
    constexpr std::int64_t kLongestAnswer = 5;  // The tokens of a language's name, and one more.
    return runner::make_autoregressive_decoder(
        {.network = llama::load(config_.decoder, "model.language_model", {context, checkpoint()}),
         .cache = config_.decoder.cache(),
         .vocabulary = config_.decoder.vocabulary,
         .rules = prompt_,
         .max_unprefilled_tokens = kLongestAnswer,
         .embedded_frames = frames_of(kMaxWindowSamples)},
        options.graphs);
  }

 private:
  Config config_;
  Prompt prompt_;
  inference::Capabilities capabilities_;
};

}  // namespace

std::unique_ptr<runner::Family> open(const hub::ModelFolder& folder) {
  return std::make_unique<Qwen3Asr>(folder);
}

}  // namespace pinna::qwen3_asr

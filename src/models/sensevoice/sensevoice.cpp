#include "models/sensevoice/sensevoice.hpp"

#include <ranges>

#include "audio/source.hpp"
#include "models/sensevoice/encoder.hpp"
#include "runner/ctc_family.hpp"
#include "text/unicode.hpp"

namespace pinna::sensevoice {
namespace {

bool is_language(std::string_view code) {
  return std::ranges::count(std::views::keys(kLanguages), code) > 0;
}

// "<|HAPPY|>" is "happy". The tags for "cannot tell", and any other piece, give nothing.
std::string tag_name(const std::string& piece) {
  if (!piece.starts_with("<|") || !piece.ends_with("|>") ||
      piece.find("_UNK") != std::string::npos) {
    return "";
  }
  return text::lower_case(piece.substr(2, piece.size() - 4));
}

class SenseVoice final : public runner::CtcFamily {
 public:
  explicit SenseVoice(const std::filesystem::path& folder) : CtcFamily(folder), config_(folder) {}

  [[nodiscard]] engine::WindowLimits window_limits() const override {
    return {.shortest = audio::kSampleRate / 10, .longest = kLongestWindow};
  }

  // With "auto" it finds the language of every window, in the same pass as the text.
  [[nodiscard]] engine::WindowOptions window_options(
      const TranscribeOptions& options) const override {
    if (options.language != "auto" &&
        (options.language_per_window || !is_language(options.language))) {
      fail(ErrorCode::invalid_argument,
           "SenseVoice takes the language auto, or for all windows one of: ",
           join(std::views::keys(kLanguages), " "));
    }
    engine::WindowOptions window = runner::frame_options({.language = options.language,
                                                          .task = options.task,
                                                          .timestamps = options.timestamps,
                                                          .safeguards = options.safeguards,
                                                          .prompt = options.prompt},
                                                         "");
    window.itn = options.itn;
    return with_search(std::move(window), options);
  }

  [[nodiscard]] const search::Alphabet& alphabet() const override { return config_.alphabet; }
  [[nodiscard]] bool prompts_encoder() const override { return true; }
  [[nodiscard]] std::size_t tag_frames() const override { return kPromptFrames; }

  void read_tags(std::span<const std::int32_t> tokens, search::Hypothesis& heard) const override {
    const std::string language = tag_name(config_.pieces[tokens[0]]);
    if (is_language(language)) heard.language = language;
    heard.emotion = tag_name(config_.pieces[tokens[1]]);
    heard.event = tag_name(config_.pieces[tokens[2]]);
  }

  [[nodiscard]] hub::Shape output_shape(std::int64_t samples) const override {
    return {config_.frames(samples), std::ssize(config_.pieces)};
  }

  [[nodiscard]] runner::Footprint encoder_footprint() const override {
    const std::int64_t width = config_.width;
    const std::int64_t tokens = std::ssize(config_.pieces);
    const std::int64_t layers = config_.lower_layers + config_.upper_layers;
    return {.weights = width * ((layers * ((4 * width) + (2 * config_.hidden))) + tokens),
            .work = kLongestWindow * 8,
            .work_per_window =
                config_.frames(kLongestWindow) * ((8 * width) + config_.hidden + tokens)};
  }

  [[nodiscard]] std::unique_ptr<runner::Encoder> load_encoder(
      const nn::Context& context) const override {
    return make_encoder(config_, {context, checkpoint()});
  }

 private:
  Config config_;
};

}  // namespace

std::unique_ptr<runner::Family> open(const std::filesystem::path& folder) {
  return std::make_unique<SenseVoice>(folder);
}

}  // namespace pinna::sensevoice

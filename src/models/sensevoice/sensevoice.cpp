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

// Maps "<|HAPPY|>" to "happy". Returns "" for an "unknown" tag or a piece that is not a tag.
std::string tag_name(const std::string& piece) {
  if (!piece.starts_with("<|") || !piece.ends_with("|>") ||
      piece.find("_UNK") != std::string::npos) {
    return "";
  }
  return text::lower_case(piece.substr(2, piece.size() - 4));
}

inference::Capabilities sensevoice_capabilities() {
  inference::Capabilities model =
      runner::ctc_capabilities("SenseVoice", {audio::kSampleRate / 10, kMaxWindowSamples});
  model.options.insert({"itn", "language_per_window"});
  model.language_choice = inference::LanguageChoice::encoder;
  for (const auto& [code, token] : kLanguages) model.languages.emplace_back(code);
  return model;
}

class SenseVoice final : public runner::CtcFamily {
 public:
  explicit SenseVoice(const hub::ModelFolder& folder)
      : CtcFamily(folder), config_(folder.weights()) {}

  [[nodiscard]] const inference::Capabilities& capabilities() const override {
    return capabilities_;
  }
  [[nodiscard]] const search::Alphabet& alphabet() const override { return config_.alphabet; }

  [[nodiscard]] search::TagFrames tag_frames() const override {
    return {kPromptFrames,
            [this](std::span<const std::int32_t> tokens, search::WindowResult& result) {
              const auto tag = [&](std::size_t frame) {
                return tag_name(config_.pieces[tokens[frame]]);
              };
              if (is_language(tag(0))) result.language = tag(0);
              result.tags = {{"emotion", tag(1)}, {"event", tag(2)}};
              std::erase_if(result.tags, [](const auto& entry) { return entry.second.empty(); });
            }};
  }

  [[nodiscard]] hub::Shape output_shape(std::int64_t samples) const override {
    return {config_.frames(samples), std::ssize(config_.pieces)};
  }

  [[nodiscard]] runner::Footprint encoder_footprint() const override {
    const std::int64_t width = config_.width;
    const std::int64_t tokens = std::ssize(config_.pieces);
    const std::int64_t layers = config_.lower_layers + config_.upper_layers;
    return {.weights = width * ((layers * ((4 * width) + (2 * config_.hidden))) + tokens),
            .work = kMaxWindowSamples * 8,
            .work_per_window =
                config_.frames(kMaxWindowSamples) * ((8 * width) + config_.hidden + tokens),
            .accelerated = {.work_per_window =
                                (kMaxWindowSamples * 16) +
                                (config_.frames(kMaxWindowSamples) * ((12 * width) + tokens))}};
  }

  [[nodiscard]] bool joins_windows() const override { return true; }

  [[nodiscard]] std::unique_ptr<runner::Encoder> load_encoder(
      const nn::Context& context, const runner::EncoderOptions& /*options*/) const override {
    return make_encoder(config_, {context, checkpoint()});
  }

 private:
  Config config_;
  inference::Capabilities capabilities_ = sensevoice_capabilities();
};

}  // namespace

std::unique_ptr<runner::Family> open(const hub::ModelFolder& folder) {
  return std::make_unique<SenseVoice>(folder);
}

}  // namespace pinna::sensevoice

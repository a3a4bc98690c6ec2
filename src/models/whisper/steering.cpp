#include "models/whisper/steering.hpp"

#include <algorithm>

#include "base/range.hpp"
#include "runner/one_language.hpp"
#include "search/hotwords.hpp"
#include "text/byte_level.hpp"
#include "text/unicode.hpp"

namespace pinna::whisper {
namespace {

// Greedy search cannot take back the start of a hotword that turns out not to be spoken.
constexpr std::size_t kUsualBeam = 5;
constexpr int kWidestBeam = 16;

}  // namespace

engine::WindowOptions Steering::window_options(const TranscribeOptions& options) const {
  engine::WindowOptions window = with_languages(options);
  window.task = options.task;
  window.timestamps = options.timestamps;
  window.word_times = options.word_timestamps;
  window.safeguards = options.safeguards;
  check_range("beam_size", options.beam_size, 0, kWidestBeam);
  if (!options.lexicon.empty() || options.beam_threshold) {
    fail(ErrorCode::invalid_argument, "a lexicon and beam_threshold are for CTC models only");
  }
  check_range("nbest", options.nbest, 0, kWidestBeam);
  const std::size_t usual_beam = options.hotwords.empty() && options.nbest == 0
                                     ? 1
                                     : std::max<std::size_t>(kUsualBeam, options.nbest);
  window.beam_size = options.beam_size > 0 ? options.beam_size : usual_beam;
  const std::scoped_lock lock(mutex_);
  window.prompt = prompt(options.prompt);
  window.bias = bias(options);
  return window;
}

engine::WindowOptions Steering::with_languages(const TranscribeOptions& options) const {
  if (config_.languages.empty()) return runner::one_language_options(options, "en");
  if (options.language == "auto") return {.detect_language = true};
  const std::vector<std::string> codes = split_list(options.language);
  for (const std::string& code : codes) {
    if (std::ranges::count(config_.languages, code) > 0) continue;
    auto known = config_.languages;
    std::ranges::sort(known);
    fail(ErrorCode::invalid_argument, "this model has no language \"", code,
         "\"; it has: ", join(known, " "));
  }
  if (codes.size() > 1) return {.detect_language = true, .allowed_languages = codes};
  if (options.language_per_window) {
    fail(ErrorCode::invalid_argument,
         "a language for each window needs auto or a list of languages");
  }
  return {.language = codes.front()};
}

const text::BytePairEncoder& Steering::encoder() const {
  if (encoder_) return *encoder_;
  spellings_.resize(config_.rules.end);
  std::ranges::transform(std::span(config_.tokens).first(spellings_.size()), spellings_.begin(),
                         text::byte_level_bytes);
  return encoder_.emplace(spellings_);
}

std::vector<std::int32_t> Steering::prompt(const std::string& text) const {
  const std::string trimmed = text::trim_spaces(text::composed(text));
  if (trimmed.empty()) return {};
  std::vector<std::int32_t> tokens = encoder().encode(' ' + trimmed);
  if (const std::size_t most = (config_.rules.positions / 2) - 1; tokens.size() > most) {
    fail(ErrorCode::invalid_argument, "the prompt has ", tokens.size(), " tokens; the limit is ",
         most);
  }
  return tokens;
}

std::shared_ptr<const search::Bias> Steering::bias(const TranscribeOptions& options) const {
  if (options.hotwords.empty()) return nullptr;
  return hotwords_.get({options.hotwords, options.hotword_boost}, [&] {
    const text::BytePairEncoder& pairs = encoder();
    return std::make_shared<search::Hotwords>(
        options.hotwords, options.hotword_boost, spellings_,
        [&](std::string_view text) { return pairs.encode(text); });
  });
}

}  // namespace pinna::whisper

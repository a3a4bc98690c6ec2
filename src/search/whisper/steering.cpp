#include "search/whisper/steering.hpp"

#include <algorithm>

#include "text/byte_level.hpp"
#include "text/unicode.hpp"

namespace pinna::search {

void WhisperSteering::apply(const TranscribeOptions& options, WindowOptions& window) const {
  window.prompt = prompt(options.prompt);
  if (const auto most = static_cast<std::ptrdiff_t>(rules_.positions / 2) - 1;
      std::ssize(window.prompt) > most) {
    window.warnings.push_back(concat("the prompt has ", window.prompt.size(),
                                     " tokens, of which only the last ", most, " are used"));
    window.prompt.erase(window.prompt.begin(), window.prompt.end() - most);
  }
  window.bias = bias(options);
  if (rules_.translates) window.target_language = "en";
}

const text::BytePairEncoder& WhisperSteering::encoder() const {
  const std::scoped_lock lock(mutex_);
  if (encoder_) return *encoder_;
  spellings_ = text::byte_level_spellings(std::span(rules_.tokens).first(rules_.end()));
  return encoder_.emplace(spellings_, text::read_merges(tokenizer_));
}

std::vector<std::int32_t> WhisperSteering::prompt(const std::string& text) const {
  const std::string trimmed = text::trim_spaces(text::composed(text));
  if (trimmed.empty()) return {};
  return encoder().encode(' ' + trimmed);
}

std::shared_ptr<const Bias> WhisperSteering::bias(const TranscribeOptions& options) const {
  if (options.hotwords.empty()) return nullptr;
  const text::BytePairEncoder& pairs = encoder();
  return hotwords_.compile(options.hotwords, options.hotword_boost, spellings_,
                           [&](std::string_view text) { return pairs.encode(text); });
}

}  // namespace pinna::search

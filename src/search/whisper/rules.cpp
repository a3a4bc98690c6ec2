#include "search/whisper/rules.hpp"

#include "search/whisper/grammar.hpp"
#include "text/byte_level.hpp"

namespace pinna::search {

WhisperRules::WhisperRules(std::int32_t end_token) {
  text = {0, end_token};
  controls = {end_token, end_token + 1};
  frame_seconds = 0.02;
  is_suggestible = true;
}

std::vector<std::int32_t> WhisperRules::prefix(const WindowRequest& request, const Ask& ask) const {
  std::vector<std::int32_t> all;
  if (!ask.prompt.empty()) all.push_back(previous);
  all.insert(all.end(), ask.prompt.begin(), ask.prompt.end());
  all.push_back(start);
  if (ask.language)
    all.insert(all.end(), {*ask.language, request.target.empty() ? transcribe : translate});
  if (!ask.timestamps) all.push_back(no_timestamps);
  return all;
}

std::string WhisperRules::spelling(std::int32_t token) const {
  const auto added = added_words.find(token);
  return added != added_words.end() ? added->second : text::byte_level_bytes(tokens[token]);
}

std::unique_ptr<Grammar> WhisperRules::grammar(const WindowRequest& request) const {
  return std::make_unique<WhisperGrammar>(*this, request);
}

}  // namespace pinna::search

#include "models/canary/prompt.hpp"

#include "base/strings.hpp"
#include "models/parakeet/config.hpp"
#include "search/missing_letters.hpp"

namespace pinna::canary {

Prompt::Prompt(const text::Vocabulary& vocabulary) : alphabet(parakeet::alphabet_of(vocabulary)) {
  const auto control = [&](std::string_view name) {
    return vocabulary.require(concat("<|", name, "|>"));
  };
  opening_ = {control("startofcontext"), control("startoftranscript"), control("emo:undefined")};
  settings_ = {control("pnc"), control("noitn"), control("notimestamp"), control("nodiarize")};
  // The vocabulary names 183 languages, of which the model has learned these.
  language_codes =
      split_list("bg,cs,da,de,el,en,es,et,fi,fr,hr,hu,it,lt,lv,mt,nl,pl,pt,ro,ru,sk,sl,sv,uk");
  for (const std::string& code : language_codes) languages.push_back(control(code));
  no_speech = control("nospeech");
  // The unknown token and the end come first. The digits stand among the last control tokens.
  controls = {0, control("endoftext") + 1};
  text = {controls.end, static_cast<std::int32_t>(alphabet.spellings.size())};
  while (!text.empty() && alphabet.spellings[text.begin].empty()) ++text.begin;
  for (std::int32_t token = 0; token < text.end; ++token) {
    const bool is_offered = token + 1 < controls.end || text.contains(token);
    if (is_offered && token != alphabet.unknown && alphabet.spellings[token].empty())
      suppressed.push_back(token);
  }
}

std::vector<std::int32_t> Prompt::prefix(const search::WindowRequest& request,
                                         const search::Ask& ask) const {
  const std::int32_t spoken = ask.language.value_or(language_token("en"));
  std::vector<std::int32_t> all = opening_;
  all.insert(all.end(), {spoken, request.target.empty() ? spoken : language_token(request.target)});
  all.insert(all.end(), settings_.begin(), settings_.end());
  return all;
}

void Prompt::restore_letters(std::span<search::Token> tokens, std::string_view language) const {
  search::restore_missing_letters(alphabet, language, tokens);
}

}  // namespace pinna::canary

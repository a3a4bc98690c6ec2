#include "search/missing_letters.hpp"

#include "text/script.hpp"

namespace pinna::search {
namespace {

// Returns "" where the unknown token could equally be a quotation mark or an apostrophe.
std::string_view letter_between(std::string_view before, std::string_view after,
                                std::string_view language) {
  using enum text::Script;
  const char32_t last = before.empty() ? U' ' : text::decode_utf8(before).back();
  const char32_t next = after.empty() ? U' ' : text::first_character(after).value;
  if (last == U'ς' || last == U'ё') return "";
  if (text::script_of(last) == greek) return text::is_letter(next) ? "" : "ς";
  if (!language.empty() && language != "ru") return "";
  // Ukrainian's apostrophe precedes "ю", "я", "є" and "ї", which lie above this range.
  const bool goes_on = next >= U'а' && next < U'ю';
  if (text::script_of(last) == cyrillic) return goes_on || !text::is_letter(next) ? "ё" : "";
  if (!goes_on) return "";
  const std::string so_far = text::trim_spaces(before);
  return so_far.empty() || ends_sentence(so_far) ? "Ё" : "ё";
}

}  // namespace

void restore_missing_letters(const Alphabet& alphabet, std::string_view language,
                             std::span<Token> tokens) {
  std::string before;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].id == alphabet.unknown) {
      const std::string_view after =
          i + 1 < tokens.size() ? alphabet.spelling(tokens[i + 1].id) : std::string_view();
      const auto* letter =
          std::ranges::find(kMissingLetters, letter_between(before, after, language));
      if (letter != kMissingLetters.end()) {
        tokens[i].id = static_cast<std::int32_t>(std::ssize(alphabet.spellings) +
                                                 (letter - kMissingLetters.begin()));
      }
    }
    before += alphabet.spelling(tokens[i].id);
  }
}

}  // namespace pinna::search

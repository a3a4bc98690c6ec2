#include "editing/fillers.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/strings.hpp"
#include "text/punctuation.hpp"
#include "text/unicode.hpp"

namespace pinna::editing {
namespace {

constexpr std::string_view kInAnyLanguage =
    " uh uhh uhm umm ehm erm äh ähm öh öhm euh heu эм ээ эээ yyy ";
// These are words in German, Portuguese, Dutch or Danish.
constexpr std::string_view kInEnglish = " um er hm hmm mm ";
constexpr std::string_view kOnlyEnglish = " the and you that this it it's i'm yeah what with have ";
// A comma after one of these is the sentence's own, and not the hesitation's.
constexpr std::string_view kOpeners =
    " well yes yeah no okay ok oh right now hello hi thanks sorry ja oui ";

std::string core_of(std::string_view word) {
  return text::lower_case(word.substr(0, word.find_last_not_of(",;:.!?-") + 1));
}

bool is_listed(std::string_view word, std::string_view list) {
  std::string core = core_of(word);
  for (const std::string_view mark : {"…", "—"}) {
    if (core.ends_with(mark)) core.resize(core.size() - mark.size());
  }
  return !core.empty() && list.find(concat(' ', core, ' ')) != std::string_view::npos;
}

std::string with_capital(std::string_view word) {
  const std::size_t length = text::first_character(word).bytes;
  return text::title_case(word.substr(0, length)).append(word.substr(length));
}

}  // namespace

std::string without_fillers(std::string_view text, std::string_view language) {
  std::vector<std::string> words;
  for (std::string_view rest = text; !rest.empty();) {
    words.emplace_back(rest.substr(0, rest.find(' ')));
    rest.remove_prefix(std::min(words.back().size() + 1, rest.size()));
  }
  const auto is_english = [](const std::string& word) { return is_listed(word, kOnlyEnglish); };
  const bool has_english = language.empty()
                               ? words.size() == 1 || std::ranges::any_of(words, is_english)
                               : language == "en";
  const bool has_case = text.find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string_view::npos;
  std::vector<std::string> kept;
  bool needs_capital = false;
  for (std::string& word : words) {
    const bool is_initialism = has_case && word.size() > 1 && word[1] >= 'A' && word[1] <= 'Z';
    const bool is_unit =
        !kept.empty() && !kept.back().empty() && text::is_number(kept.back().back());
    const bool is_filler =
        !is_initialism && (is_listed(word, kInAnyLanguage) ||
                           (has_english && !is_unit && is_listed(word, kInEnglish)));
    if (!is_filler) {
      kept.push_back(std::exchange(needs_capital, false) ? with_capital(word) : std::move(word));
      continue;
    }
    if (kept.empty() || text::closing_of(kept.back()) == text::Closing::sentence) {
      needs_capital |= has_case && text::lower_case(word) != word;
      continue;
    }
    const bool ends_sentence = !word.ends_with("..") && word.find_last_of(".!?") == word.size() - 1;
    std::string& before = kept.back();
    if (before.ends_with(',') &&
        (ends_sentence || (word.ends_with(',') && !is_listed(before, kOpeners))))
      before.pop_back();
    if (ends_sentence) before += word.back();
  }
  return join(kept, " ");
}

}  // namespace pinna::editing

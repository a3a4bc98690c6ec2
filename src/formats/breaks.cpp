#include "formats/breaks.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "text/dictionary.hpp"
#include "text/function_words.hpp"
#include "text/language_tag.hpp"
#include "text/punctuation.hpp"
#include "text/unicode.hpp"

namespace pinna::formats {
namespace {

using namespace break_cost;
using text::WordRole;

// In milliseconds: a pause that is as good a break as the end of a sentence, and the longest pause
// within a cue. The latter is doubled for a speaker who hesitates after a function word.
constexpr double kClearPause = 800;
constexpr std::int64_t kLongestPause = 1500;

// What decides the breaks on either side of a word.
struct WordTraits {
  WordRole role = WordRole::content;
  text::Closing closing = text::Closing::none;
  char32_t first = U' ';  // Its first letter or digit, if it has one.
  char32_t last = U' ';
  bool is_capitalised = false;
};

WordTraits traits_of(std::string_view word, const text::FunctionWords* list) {
  const std::u32string characters = text::decode_utf8(word);
  WordTraits traits{.closing = text::closing_of(word)};
  const auto first = std::ranges::find_if(characters, text::is_word_character);
  if (first == characters.end()) return traits;
  traits.first = *first;
  traits.last = characters.back();
  const std::string initial = text::encode_utf8({&traits.first, 1});
  traits.is_capitalised = text::lower_case(initial) != initial;
  if (list != nullptr) {
    traits.role = list->role_of(word);
  } else if (characters.size() <= 2 && traits.first < U'\u0900' && text::is_letter(traits.last)) {
    traits.role = WordRole::leaning;  // In an alphabet, the shortest words are mostly of this kind.
  }
  return traits;
}

bool binds_to_next(WordRole role) {
  return role == WordRole::determiner || role == WordRole::preposition ||
         role == WordRole::conjunction;
}

bool is_hiragana(char32_t character) {
  return character >= U'ぁ' && character <= U'ゖ';
}

// A Japanese phrase is a word and the hiragana that follow it: its ending and its particles. Of the
// words in hiragana, only the listed ones start a phrase.
double japanese_cost(const WordTraits& before, const WordTraits& after) {
  if (is_hiragana(after.first)) {
    if (after.role == WordRole::content) return kWithinWord;
    return after.role == WordRole::conjunction ? kPlain : kWithinPhrase;
  }
  if (before.last == U'の') return kPlain;
  return is_hiragana(before.last) ? kBeforeConjunction : 2 * kWithinPhrase;
}

double unpunctuated_cost(const WordTraits& before, const WordTraits& after, bool is_japanese) {
  const bool is_unspaced = text::is_unspaced(after.first);
  if (binds_to_next(before.role) || (is_unspaced && after.role == WordRole::particle))
    return kAfterFunctionWord;
  if (text::is_number(before.last) && is_unspaced) return kAfterFunctionWord;
  // The parts of a date or a time, as in "8月15日".
  if (text::is_number(after.first) &&
      std::u32string_view(U"年月時时点點").find(before.last) != std::u32string_view::npos)
    return kWithinPhrase;
  if (is_japanese) return japanese_cost(before, after);
  if (before.role == WordRole::leaning || after.role == WordRole::particle) return kWithinPhrase;
  if (after.role == WordRole::conjunction) return kBeforeConjunction;
  if (binds_to_next(after.role)) return kBeforePhrase;
  if (text::is_number(before.last) || (before.is_capitalised && after.is_capitalised))
    return kWithinPhrase;
  if (!is_unspaced) return kPlain;
  // Two Chinese words with no particle between them often form a compound.
  return before.role == WordRole::particle || after.role == WordRole::leaning ? kPlain
                                                                              : 1.5 * kPlain;
}

double grammar_cost(const WordTraits& before, const WordTraits& after, bool is_japanese) {
  if (before.closing == text::Closing::title) return kWithinWord;
  if (after.first == U' ') return 2 * kWithinPhrase;  // A dash stays at the end of its line.
  if (before.closing == text::Closing::none) return unpunctuated_cost(before, after, is_japanese);
  // A small letter follows an abbreviation or a hesitation, as in "the U.S. army" and "a... thing".
  const bool goes_on =
      text::is_letter(after.first) && after.first < U'\u0530' && !after.is_capitalised;
  if (before.closing == text::Closing::sentence && !goes_on) return kSentence;
  // A clause may end in a preposition, but a comma after another such word is a hesitation.
  if (binds_to_next(before.role) && !text::is_unspaced(before.first))
    return before.role == WordRole::preposition ? kPlain : 2 * kWithinPhrase;
  return before.closing == text::Closing::clause ? kClause : kBeforePhrase;
}

// Sets the cost of a break between each two units of a segment. In a script without spaces, units
// are a model's tokens, so the words on either side of a break come from a dictionary.
void weigh_grammar(std::span<Unit> units, const text::FunctionWords* list) {
  std::string joined;
  std::vector<std::size_t> starts;
  bool is_spaced = true;
  for (const Unit& unit : units) {
    is_spaced &= unit.after_space || starts.empty();
    starts.push_back(joined.append(unit.after_space ? " " : "").size());
    joined += unit.text;
  }
  if (is_spaced) {
    WordTraits before = traits_of(units.front().text, list);
    for (Unit& unit : units.subspan(1)) {
      const WordTraits after = traits_of(unit.text, list);
      unit.break_cost = grammar_cost(std::exchange(before, after), after, false);
    }
    return;
  }
  const bool is_japanese = std::ranges::any_of(text::decode_utf8(joined), is_hiragana);
  if (is_japanese) list = text::FunctionWords::of("ja");
  const std::vector<std::size_t> bounds = text::word_boundaries(joined);
  for (std::size_t i = 1; i < units.size(); ++i) {
    const std::size_t end = starts[i - 1] + units[i - 1].text.size();
    if (!units[i].after_space && !std::ranges::binary_search(bounds, end)) {
      units[i].break_cost = kWithinWord;
      continue;
    }
    const std::size_t from =
        std::min(*std::prev(std::ranges::lower_bound(bounds, end)), starts[i - 1]);
    const std::size_t last_word = *std::prev(std::ranges::lower_bound(bounds, end));
    const std::size_t next_end = *std::ranges::upper_bound(bounds, starts[i]);
    WordTraits before = traits_of(joined.substr(last_word, end - last_word), list);
    WordTraits after = traits_of(joined.substr(starts[i], next_end - starts[i]), list);
    // The dictionary makes a word of each punctuation mark.
    if (before.first == U' ') before = traits_of(joined.substr(from, end - from), nullptr);
    if (after.first == U' ') after = traits_of(units[i].text, nullptr);
    // Between two letters of such a script, a space ends a clause.
    if (units[i].after_space && text::is_unspaced(before.last) && text::is_unspaced(after.first))
      before.closing = std::max(before.closing, text::Closing::clause);
    units[i].break_cost = grammar_cost(before, after, is_japanese);
  }
}

void weigh_pause(const Unit& before, Unit& unit) {
  const std::int64_t pause = unit.start - before.end;
  const bool is_bound = unit.break_cost > kWithinPhrase;
  unit.starts_cue = pause > (is_bound ? 2 : 1) * kLongestPause || unit.speaker != before.speaker;
  if (!is_bound)
    unit.break_cost *= 1 - std::clamp(static_cast<double>(pause) / kClearPause, 0., 1.);
}

// French puts spaces before punctuation and inside quotes, and many languages group digits with
// spaces. A break must not fall on such a space.
bool belong_together(std::string_view before, std::string_view after) {
  constexpr std::size_t kMaxUnitBytes = 100;
  constexpr std::string_view kDigits = "0123456789";
  const std::u32string marks = text::decode_utf8(after);
  const auto digits_at_start = std::min(after.find_first_not_of(kDigits), after.size());
  const std::size_t digits_at_end = before.size() - (before.find_last_not_of(kDigits) + 1);
  return before.size() < kMaxUnitBytes &&
         (before.ends_with("«") || before.ends_with("‹") ||
          marks.find_first_not_of(U"?!:;»›.,…%€$£") == std::u32string::npos ||
          (digits_at_start == 3 && digits_at_end >= 1 && digits_at_end <= 3));
}

std::vector<Unit> merge_unbreakable_words(std::vector<TimedWord> words) {
  std::vector<Unit> units;
  units.reserve(words.size());
  bool starts_segment = true;
  for (TimedWord& word : words) {
    starts_segment |= word.starts_segment;
    // A blank line would end its cue.
    if (word.text.find_first_not_of(' ') == std::string::npos) continue;
    word.starts_segment = std::exchange(starts_segment, false);
    if (word.starts_segment || !belong_together(units.back().text, word.text)) {
      units.push_back({std::move(word)});
      continue;
    }
    Unit& unit = units.back();
    unit.width += (word.after_space ? 1 : 0) + word.width;
    unit.text.append(word.after_space ? " " : "").append(word.text);
    unit.end = word.end;
  }
  return units;
}

// Some models name no language, so it is then told from the first words.
const text::FunctionWords* list_for(std::string_view language, std::span<const Unit> units) {
  if (!language.empty()) return text::FunctionWords::of(text::LanguageTag(language).code);
  constexpr std::size_t kSampleWords = 500;
  std::vector<std::string_view> sample;
  for (const Unit& unit : units.first(std::min(units.size(), kSampleWords)))
    sample.emplace_back(unit.text);
  return text::FunctionWords::commonest_in(sample);
}

}  // namespace

std::vector<Unit> units_of(std::vector<TimedWord> words, std::string_view language) {
  std::vector<Unit> units = merge_unbreakable_words(std::move(words));
  std::map<std::string_view, const text::FunctionWords*> lists;
  for (auto first = units.begin(); first != units.end();) {
    const auto end = std::ranges::find_if(first + 1, units.end(), &Unit::starts_segment);
    const auto [list, is_new] =
        lists.try_emplace(first->language.empty() ? language : first->language);
    if (is_new) list->second = list_for(list->first, {first, units.end()});
    weigh_grammar({first, end}, list->second);
    // A line ends with its segment, but the cue should go on if the sentence does. After a word
    // that no line should end with, the line goes on too, unless the break is the user's own.
    if (first != units.begin()) {
      const WordTraits before = traits_of(std::prev(first)->text, list->second);
      const double cost = grammar_cost(before, traits_of(first->text, list->second), false);
      first->starts_segment = first->starts_line || cost < kAfterFunctionWord;
      if (before.closing != text::Closing::sentence)
        first->break_cost = first->starts_segment ? 0.5 * cost : cost;
    }
    first = end;
  }
  for (std::size_t i = 1; i < units.size(); ++i) weigh_pause(units[i - 1], units[i]);
  return units;
}

}  // namespace pinna::formats

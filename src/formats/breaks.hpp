// Where a subtitle's text may be broken, by its grammar and its pauses.
#pragma once

#include <string_view>
#include <vector>

#include "formats/timed_words.hpp"

namespace pinna::formats {

/// The costs of a break between two words. Every other cost of a cue is on this scale.
namespace break_cost {
constexpr double kSentence = 0;
constexpr double kClause = 0.3;
constexpr double kBeforeConjunction = 0.55;
constexpr double kBeforePhrase = 0.75;
constexpr double kPlain = 1.2;
constexpr double kWithinPhrase = 2.5;  ///< After a pronoun or an auxiliary, or within a name.
constexpr double kAfterFunctionWord = 8;
constexpr double kWithinWord = 16;  ///< Also after a shortened title.
}  // namespace break_cost

/// One word, or several that must stay on one line, such as "vraiment ?" and "2 000".
struct Unit : TimedWord {
  double break_cost = 0;    ///< Of a break before it.
  bool starts_cue = false;  ///< It follows a long pause, or another voice.
};

/// Turns the words of one voice into units. `language` is for words that have none of their own.
std::vector<Unit> units_of(std::vector<TimedWord> words, std::string_view language);

}  // namespace pinna::formats

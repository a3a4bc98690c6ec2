// What the ways of timing a text share.

#pragma once

#include <span>
#include <vector>

#include "search/hypotheses.hpp"
#include "text/words.hpp"

namespace pinna::search {

/// Whether a token or a word takes time to say, unlike punctuation.
bool is_spoken(std::string_view spelling);

/// Merges runs of speech that are separated by only a short gap.
std::vector<Interval> utterances_of(std::span<const Speech> speech);

std::vector<text::SpelledWord> words_of(const Spelling& spelling, std::span<const Token> tokens);

/// Gives the tokens the times of their words. Punctuation gets the end of the word before it.
void time_by_words(std::span<Token> tokens, std::span<const text::SpelledWord> words,
                   std::span<const Interval> times);

/// Removes runs of at least `least` words that the alignment gives almost no time, and so were not
/// spoken. Two are enough if there are no others that could have taken their time.
void drop_unspoken(const Spelling& spelling, std::vector<Token>& tokens, std::size_t least = 3);

/// Breaks timed tokens after sentences and at long pauses, and long sentences at their commas.
std::vector<TimedTokens> break_into_segments(const Spelling& spelling,
                                             std::span<const Token> tokens);

}  // namespace pinna::search

// Compares the words of two runs of a model over mostly the same audio.

#pragma once

#include <span>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna::live {

/// Splits a word of `run` that joins the `last` final word to the `next` word, as "Hongkong" does
/// after "Hong". Its second half would otherwise be lost.
void split_joined_word(const Word& last, const Word& next, std::vector<Word>& run);

/// Returns how many leading words of `run` correspond to the final words up to `last`, even if it
/// spells, splits or times them differently. `pending` followed `last` in the previous run.
std::size_t count_already_final(const Word& last, std::span<const Word> pending,
                                std::span<const Word> run);

/// Returns the length of the common prefix, ignoring letter case and punctuation.
std::size_t count_agreed(std::span<const Word> before, std::span<const Word> now);

/// Returns `count`, reduced if the first `count` words would end inside a number that a later run
/// may write as one word, as in "three thousand | dollars". Knows spoken numbers only in English.
std::size_t count_before_number(std::span<const Word> words, std::size_t count);

}  // namespace pinna::live

// Compares the words of two runs of a model over much the same audio.

#pragma once

#include <span>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna::live {

/// Parts a word of the run that joins the `last` final one to the `next`, as "Hongkong" does after
/// "Hong". Its second half would otherwise be lost.
void part_joined(const Word& last, const Word& next, std::vector<Word>& run);

/// How many of a run's first words stand for those up to the `last` final one, though it may spell,
/// split and time them otherwise. `pending` came after that word in the run before.
std::size_t count_settled(const Word& last, std::span<const Word> pending,
                          std::span<const Word> run);

/// How many of their first words are the same, letter case and punctuation aside.
std::size_t count_agreed(std::span<const Word> before, std::span<const Word> now);

/// `count`, or less if so many words would end within what a later run may write as one figure, as
/// "three thousand | dollars" would. Spoken numbers are known only in English.
std::size_t count_before_number(std::span<const Word> words, std::size_t count);

}  // namespace pinna::live

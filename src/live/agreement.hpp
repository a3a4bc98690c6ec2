// Compares the words of two runs of a model over much the same audio.

#pragma once

#include <span>

#include "pinna/transcript.hpp"

namespace pinna::live {

/// How many of a run's first words stand for those that are `settled` already, though it may spell,
/// split and time them otherwise. Its audio starts at `start`, which may be after some of those.
std::size_t count_settled(std::span<const Word> settled, std::span<const Word> run, double start);

/// How many of their first words are the same, letter case and punctuation aside.
std::size_t count_agreed(std::span<const Word> before, std::span<const Word> now);

}  // namespace pinna::live

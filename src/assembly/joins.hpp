// A model takes a window's edges for those of a sentence more often than they are. Where the two
// sides of a join disagree, the side that says that the sentence goes on is believed.

#pragma once

#include "inference/model.hpp"
#include "pinna/transcript.hpp"

namespace pinna::assembly {

/// In seconds. A longer pause ends a sentence.
inline constexpr double kLongestPauseInSentence = 2.5;

/// Whether the first word has a capital that it usually lacks, going by the order of the
/// vocabulary, which has frequent tokens first. A name does not.
bool opens_with_common_word(const inference::Model& model, const search::WindowResult& result);

/// Whether the next window could still take its full stop away.
bool ends_in_full_stop(const Segment& segment);

void mend_join(Segment& before, Segment& after, bool opens_with_common_word);

}  // namespace pinna::assembly

// Repairs punctuation and case between windows. Models often mistake a window's edge for a sentence
// boundary, so if either side of a join suggests that the sentence continues, that side wins.

#pragma once

#include "inference/model.hpp"
#include "pinna/transcript.hpp"

namespace pinna::assembly {

/// In seconds. A longer pause ends a sentence.
inline constexpr double kLongestPauseInSentence = 2.5;

bool has_lower_initial(std::string_view word);
std::string with_lower_initial(std::string_view text);

/// Whether the first word is capitalised but is more common in lower case, unlike a name. This is
/// judged by token order, since the vocabulary lists frequent tokens first.
bool opens_with_common_word(const inference::Model& model, const search::WindowResult& result);

/// Whether the segment ends in a full stop that `mend_join` could still remove.
bool ends_in_full_stop(const Segment& segment);

void mend_join(Segment& before, Segment& after, bool opens_with_common_word);

}  // namespace pinna::assembly

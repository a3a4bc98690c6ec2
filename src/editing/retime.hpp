#pragma once

#include "pinna/transcript.hpp"

namespace pinna::editing {

/// Whether the segment's words spell its text, apart from spaces.
bool words_spell_text(const Segment& segment);

/// Makes the words those of the segment's text again. Words that remain keep their times, and new
/// ones share the time of those that they replace, with a probability of 1. A segment without words
/// gets none.
void retime(Segment& segment);

/// The text of the segments, as in `Transcript::text`.
std::string whole_text(const std::vector<Segment>& segments);

/// The text without its spaces, for comparing.
std::string without_spaces(std::string_view text);

}  // namespace pinna::editing

#pragma once

#include <span>

#include "pinna/transcript.hpp"

namespace pinna::editing {

/// The seconds that a letter takes in usual speech, and in the fastest.
inline constexpr double kUsualLetter = 0.065;
inline constexpr double kFastestLetter = 0.03;

/// How long a text takes to say, in letters.
double spoken_length(std::string_view text);

/// Whether the segment's words spell its text, apart from spaces.
bool words_spell_text(const Segment& segment);

/// Makes the words those of the segment's text again. Words that remain keep their times, and new
/// ones share the time of those that they replace, with a probability of 1. A segment without words
/// gets none. Words that were added go into any of the `gaps` at their place, and take time from
/// their neighbours if they find too little.
void retime(Segment& segment, std::span<const Gap> gaps = {});

/// The text of the segments, as in `Transcript::text`.
std::string whole_text(const std::vector<Segment>& segments);

/// The text without its spaces, for comparing.
std::string without_spaces(std::string_view text);

}  // namespace pinna::editing

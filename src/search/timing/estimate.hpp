#pragma once

#include <span>

#include "search/hypotheses.hpp"

namespace pinna::search {

/// Times a text from the detected speech alone. The words are spoken at an even pace, and pauses
/// fall at punctuation where they can. A text that was cut short, or is far too short for the
/// speech, covers only its start, so that the rest counts as missed. If `speech` is empty, all of
/// `duration` is speech.
void estimate_times(std::span<Token> tokens, const Spelling& spelling,
                    std::span<const Speech> speech, double duration, bool is_cut_short = false);

/// Like `estimate_times`, for tokens whose starts are known to within about a second. Speech
/// that is far from all of them gets no words.
void even_out_times(std::span<Token> tokens, const Spelling& spelling,
                    std::span<const Speech> speech, double duration);

}  // namespace pinna::search

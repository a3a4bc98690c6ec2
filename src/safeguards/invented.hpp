#pragma once

#include <span>

#include "search/hypotheses.hpp"

namespace pinna::safeguards {

/// Drops segments hallucinated on music, noise or laughter: those for which the combined evidence
/// of the VAD and the model is too weak. Returns a copy of `speech` in which a run is marked clear
/// if its words were dropped although the VAD and the model each took it for speech.
std::vector<search::Speech> drop_hallucinations(std::span<const search::Speech> speech,
                                                const search::Spelling& spelling,
                                                search::WindowResult& result);

/// Drops the segments that only the VAD's second opinion supports, since much of that sound is
/// music. Used when the safeguards are off.
void drop_doubtful(std::span<const search::Speech> speech, search::WindowResult& result);

}  // namespace pinna::safeguards

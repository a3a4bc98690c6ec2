#pragma once

#include <span>

#include "search/hypotheses.hpp"

namespace pinna::safeguards {

/// Drops the segments that a model has made of music, noise or a laugh: those for which the voice
/// detector's evidence and the model's own fall short together. Returns `speech`, in which a run
/// counts as clear if its words were dropped although the detector and the model each took it for
/// speech.
std::vector<search::Speech> drop_invented(std::span<const search::Speech> speech,
                                          const search::Spelling& spelling,
                                          search::WindowResult& result);

/// Drops the segments that only the detector's second opinion stands behind. It serves where the
/// safeguards are off, since much of that sound is music.
void drop_doubtful(std::span<const search::Speech> speech, search::WindowResult& result);

}  // namespace pinna::safeguards

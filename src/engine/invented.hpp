#pragma once

#include <span>

#include "search/readings.hpp"

namespace pinna::engine {

/// Drops the segments that a model has made of music, noise or a laugh: those for which the voice
/// detector's evidence and the model's own fall short together.
void drop_invented(std::span<const search::Speech> speech, const search::Spelling& spelling,
                   search::Hypothesis& heard);

}  // namespace pinna::engine

#pragma once

#include <vector>

#include "engine/excerpt.hpp"
#include "pinna/transcript.hpp"

namespace pinna::engine {

/// Spells out what was heard in an excerpt's window. The times are on the recording's clock, in
/// order and within the excerpt, whatever the model made of them.
std::vector<Segment> make_segments(const Model& model, const Excerpt& excerpt,
                                   const search::Hypothesis& heard, bool with_words);

/// Its `count` best readings, over the time from its first sample to its last.
NbestList make_nbest(const Excerpt& excerpt, const search::Hypothesis& heard, std::size_t count);

}  // namespace pinna::engine

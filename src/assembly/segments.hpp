#pragma once

#include <vector>

#include "pinna/transcript.hpp"
#include "windowing/excerpt.hpp"

namespace pinna::assembly {

/// Spells out what was heard in an excerpt's window. The times are on the recording's clock, in
/// order and within the excerpt, whatever the model made of them.
std::vector<Segment> make_segments(const inference::Model& model, const windowing::Excerpt& excerpt,
                                   const search::WindowResult& result, bool with_words);

/// Its `count` best readings, over the time from its first sample to its last.
NbestList make_nbest(const windowing::Excerpt& excerpt, const search::WindowResult& result,
                     std::size_t count);

}  // namespace pinna::assembly

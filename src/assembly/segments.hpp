#pragma once

#include <vector>

#include "pinna/transcript.hpp"
#include "windowing/excerpt.hpp"

namespace pinna::assembly {

/// Converts a window's tokens to segments. Their times are relative to the recording, in order and
/// within the excerpt, whatever the model predicted.
std::vector<Segment> make_segments(const inference::Model& model, const windowing::Excerpt& excerpt,
                                   const search::WindowResult& result, bool with_words,
                                   bool in_sentences = false);

/// The window's `count` best hypotheses, timed from its first sample to its last.
NbestList make_nbest(const windowing::Excerpt& excerpt, const search::WindowResult& result,
                     std::size_t count);

}  // namespace pinna::assembly

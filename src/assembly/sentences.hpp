// Makes segments sentences. Searches end them at pauses and at the edges of windows instead.

#pragma once

#include "inference/model.hpp"
#include "pinna/transcript.hpp"

namespace pinna::assembly {

/// Splits after each sentence, and a long sentence at its best pause or comma. Tokens without times
/// stay together.
std::vector<search::TimedTokens> split_sentences(const inference::Model& model,
                                                 const search::TimedTokens& segment);

/// Whether the segment is punctuated text that stops within a sentence.
bool is_unfinished(const Segment& segment);

/// Appends `after` to `before` and returns true, if they are one sentence of a readable length.
bool join_sentence(Segment& before, Segment& after);

}  // namespace pinna::assembly

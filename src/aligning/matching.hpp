#pragma once

#include <vector>

#include "aligning/tokens.hpp"

namespace pinna::aligning {

/// A token of the user's text, and the token of the transcript that stands for the same speech.
struct Match {
  std::size_t written = 0;
  std::size_t heard = 0;
};

/// The tokens that are alike on both sides, in order. Where a passage that only one side has could
/// lie in several places, it is the one that best fits the sentences.
std::vector<Match> match_tokens(const Tokens& written, const Tokens& heard);

/// Whether the two texts share more than unrelated ones do. Either may be a part of the other.
bool belong_together(const Tokens& written, const Tokens& heard, const std::vector<Match>& matches);

}  // namespace pinna::aligning

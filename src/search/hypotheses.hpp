#pragma once

#include <functional>
#include <span>
#include <string>

#include "search/tokens.hpp"

namespace pinna::search {

/// What a language model counts for beside the acoustic one.
struct LmWeights {
  double weight = 0;
  double word_bonus = 0;

  [[nodiscard]] double of(double logprob, std::size_t words) const {
    return (weight * logprob) + (word_bonus * static_cast<double>(words));
  }
};

using Spelling = std::function<std::string(std::int32_t token)>;

std::string spell(std::span<const TimedTokens> segments, const Spelling& spelling);

/// Gives each reading its text and its count of words, and drops one with the text of an earlier.
void spell_hypotheses(WindowResult& result, const Spelling& spelling);

/// Scores the readings, puts the best first, and makes it the hypothesis.
void rank_hypotheses(WindowResult& result, LmWeights weights);

}  // namespace pinna::search

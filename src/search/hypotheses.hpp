#pragma once

#include <functional>
#include <span>
#include <string>

#include "search/tokens.hpp"

namespace pinna::search {

/// The weight of a language model relative to the acoustic model, and the word insertion bonus.
struct LmWeights {
  double weight = 0;
  double word_bonus = 0;

  [[nodiscard]] double of(double logprob, std::size_t words) const {
    return (weight * logprob) + (word_bonus * static_cast<double>(words));
  }
};

using Spelling = std::function<std::string(std::int32_t token)>;

std::string spell(std::span<const TimedTokens> segments, const Spelling& spelling);

/// Visits the segments of each hypothesis that has any, or else the result's own. The result then
/// has those of its first hypothesis.
void for_each_text(WindowResult& result,
                   const std::function<void(std::vector<TimedTokens>&)>& visit);

/// Sets each hypothesis's text and word count, and drops any that repeats an earlier one's text.
void spell_hypotheses(WindowResult& result, const Spelling& spelling);

/// Scores the hypotheses, sorts them best first, and copies the best one's segments to `result`.
void rank_hypotheses(WindowResult& result, LmWeights weights);

}  // namespace pinna::search

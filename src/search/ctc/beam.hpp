#pragma once

#include <cstddef>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "search/alphabet.hpp"
#include "search/bias.hpp"
#include "search/hypotheses.hpp"
#include "search/ngram_model.hpp"
#include "search/query.hpp"

namespace pinna::search {

/// The `width` likeliest tokens of each frame, best first. Each `logit` is a log-probability.
struct Emissions {
  std::size_t width = 1;
  std::vector<Candidate> candidates;

  [[nodiscard]] std::size_t frames() const { return candidates.size() / width; }
  [[nodiscard]] std::span<const Candidate> operator[](std::size_t frame) const {
    return std::span(candidates).subspan(frame * width, width);
  }
};

struct CtcBeamOptions {
  std::size_t beam_size = 1;
  double threshold = 0;  ///< How far behind the best a prefix may fall, in nats.
  std::size_t hypotheses = 1;
  bool split = true;  ///< See `group_tokens`.
  const Bias* bias = nullptr;
  const WordList* lexicon = nullptr;
  const NgramModel* ngrams = nullptr;
  LmWeights weights = {};
};

/// CTC prefix beam search. `folded` holds `fold_words` of each spelling. Returns hypotheses, best
/// first, with their segments and acoustic and LM log-probabilities, or none if stopped.
std::vector<Hypothesis> ctc_beam_search(const Alphabet& alphabet,
                                        std::span<const std::string> folded,
                                        const Emissions& emissions, const CtcBeamOptions& options,
                                        const std::stop_token& stop = {});

}  // namespace pinna::search

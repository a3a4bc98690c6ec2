#pragma once

#include <span>

#include "search/ctc/forcing.hpp"
#include "search/hypotheses.hpp"

namespace pinna::search {

/// A CTC model's scores for a window.
struct AlignerScores {
  const Forcing& forcing;
  std::span<const float> logits;  ///< [frame][token]
  double frame_seconds = 0;
};

/// Times the words of each of the result's texts in `scores`, and breaks its segments again if
/// `split` is set. Returns false if the aligner cannot spell a text, which then keeps its times.
bool force_times(WindowResult& result, const Spelling& spelling, const AlignerScores& scores,
                 bool split);

}  // namespace pinna::search

#pragma once

#include <span>
#include <vector>

#include "search/query.hpp"
#include "search/tokens.hpp"

namespace pinna::search {

/// The tokens that may extend a sequence, with their logits.
struct Continuations {
  std::vector<Candidate> candidates;
  float log_sum_exp = kRuledOut;  ///< Over every allowed token, which normalises the logits.
};

/// A model's rules for which token may follow which. `BeamSearch` knows nothing else of the model.
class Grammar {
 public:
  virtual ~Grammar() = default;

  /// Asks for the tokens that may follow `tokens`. The search then sets how many it wants.
  [[nodiscard]] virtual Query query_after(std::span<const Token> tokens) const = 0;
  /// Chooses the candidates from the answer to such a query.
  [[nodiscard]] virtual Continuations continuations(const Query& query,
                                                    const Answer& answer) const = 0;
  [[nodiscard]] virtual bool is_end(std::int32_t token) const = 0;
};

}  // namespace pinna::search

#pragma once

#include <span>

#include "search/autoregressive/grammar.hpp"
#include "search/whisper/rules.hpp"

namespace pinna::search {

/// Whisper's rules for timestamps. A query has text and the end token in its first range, and
/// timestamps in its second. If the request has the detected speech, the text can neither skip that
/// speech nor continue past it.
class WhisperGrammar final : public Grammar {
 public:
  /// Both must outlive the grammar.
  WhisperGrammar(const WhisperRules& rules, const WindowRequest& request)
      : rules_(rules), request_(request) {}

  [[nodiscard]] Query query_after(std::span<const Token> tokens) const override;
  [[nodiscard]] Continuations continuations(const Query& query,
                                            const Answer& answer) const override;
  [[nodiscard]] bool is_end(std::int32_t token) const override { return token == rules_.end(); }

 private:
  const WhisperRules& rules_;
  const WindowRequest& request_;
};

}  // namespace pinna::search

#pragma once

#include <utility>
#include <vector>

#include "search/alphabet.hpp"
#include "search/query.hpp"
#include "search/window_options.hpp"

namespace pinna::search {

/// The decoding rules of a token-and-duration transducer (TDT). Its joint network outputs the token
/// logits, followed by the duration logits.
struct TransducerRules {
  std::vector<std::int64_t> durations = {};  ///< In frames.
  std::int64_t max_symbols = 0;              ///< The maximum number of tokens per frame.

  /// Whether a choice advances to a later frame. `symbols` counts the tokens at the current frame.
  bool moves_on(std::int64_t duration, bool is_blank, std::int64_t& symbols) const {
    const bool stays = duration == 0 && !is_blank && symbols + 1 != max_symbols;
    symbols = stays ? symbols + 1 : 0;
    return !stays;
  }
};

/// The query for the best token and the best duration.
Query transducer_query(const Alphabet& alphabet, const TransducerRules& rules);

/// The segments of the tokens that a search has chosen. `speech` may be empty.
std::vector<TimedTokens> transducer_segments(const Alphabet& alphabet, const WindowOptions& options,
                                             std::span<const Speech> speech,
                                             std::vector<Token> tokens);

/// Greedy search of one window, where the device runs the decoding loop and reports its choices.
class TransducerWindow {
 public:
  /// The first three arguments must outlive this object.
  TransducerWindow(const Alphabet& alphabet, const TransducerRules& rules,
                   const WindowOptions& options, std::int64_t frames)
      : alphabet_(alphabet), rules_(rules), options_(options), frames_(frames) {}

  /// The joint network's choice at a frame. The device may have skipped blank frames before it.
  struct Choice {
    std::int64_t frame = 0;
    std::int32_t token = 0;
    float logprob = 0;
    std::int64_t duration = 0;
  };
  void follow(const Choice& choice);

  [[nodiscard]] bool finished() const { return frame_ >= frames_; }
  [[nodiscard]] WindowResult result(std::span<const Speech> speech) const;

 private:
  const Alphabet& alphabet_;
  const TransducerRules& rules_;
  const WindowOptions& options_;
  std::int64_t frames_;
  std::int64_t frame_ = 0;
  std::int64_t symbols_ = 0;  // Tokens emitted at this frame.
  std::vector<Token> tokens_;
};

}  // namespace pinna::search

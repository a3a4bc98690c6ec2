#include "search/autoregressive/segments.hpp"

#include <utility>

namespace pinna::search {

WindowResult split_at_timestamps(const DecoderRules& rules, std::span<const Token> tokens,
                                 double duration) {
  WindowResult hypothesis;
  TimedTokens open;
  bool is_open = false;
  bool ended = false;
  for (const Token& token : tokens) {
    if (rules.is_text(token.id)) {
      open.tokens.push_back(token);
      is_open = true;
    } else if (!rules.timestamps.contains(token.id)) {
      ended = true;
    } else {
      const double time = rules.seconds(token.id);
      is_open = open.tokens.empty();
      (is_open ? open.start : open.end) = time;
      if (!is_open) hypothesis.segments.push_back(std::exchange(open, {.start = time}));
    }
  }

  // Whisper leaves a segment open to signal that speech continues past what it has transcribed.
  const double closed_until = hypothesis.segments.empty() ? 0 : hypothesis.segments.back().end;
  if ((is_open || !ended) && closed_until >= kShortestSpeech &&
      closed_until + kShortestSpeech <= duration) {
    hypothesis.resume_at = closed_until;
  } else if (!open.tokens.empty() && open.start < duration) {
    open.end = duration;
    hypothesis.segments.push_back(std::move(open));
  }
  return hypothesis;
}

}  // namespace pinna::search

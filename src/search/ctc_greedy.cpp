#include "search/ctc_greedy.hpp"

#include <numbers>
#include <optional>

namespace pinna::search {

Hypothesis ctc_greedy(const CtcRules& rules, std::span<const Token> frames) {
  Hypothesis hypothesis;
  auto& segments = hypothesis.segments;
  std::optional<Token> word_break;
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    const double time = static_cast<double>(frame) * rules.frame_seconds;
    const Token token{frames[frame].id, frames[frame].logprob, {time, time}};
    check_finite(token.logprob);
    if (token.id == rules.blank) continue;
    if (token.id == rules.word_break) {
      word_break = token;
      continue;
    }
    if (frame == 0 || frames[frame - 1].id != token.id) {
      const bool between_words = word_break || rules.word_break < 0;
      if (segments.empty() ||
          (between_words && time - segments.back().end >= rules.pause_seconds)) {
        segments.push_back({.start = time});
      } else if (word_break) {
        segments.back().tokens.push_back(*word_break);
      }
      word_break.reset();
      segments.back().tokens.push_back(token);
    }
    segments.back().tokens.back().time.end = segments.back().end = time + rules.frame_seconds;
  }
  return hypothesis;
}

bool is_guesswork(const Hypothesis& hypothesis) {
  constexpr std::size_t kFew = 40;  // More is speech, however hard to make out.
  std::size_t count = 0;
  double sum = 0;
  for (const TimedTokens& segment : hypothesis.segments) {
    count += segment.tokens.size();
    for (const Token& token : segment.tokens) sum += token.logprob;
  }
  return count <= kFew && sum < -std::numbers::ln2 * static_cast<double>(count);
}

}  // namespace pinna::search

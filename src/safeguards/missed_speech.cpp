#include "safeguards/missed_speech.hpp"

#include <algorithm>

namespace pinna::safeguards {

using search::Interval;
using search::Speech;
using search::TimedTokens;
using search::Token;

namespace {

// In seconds: how far speech may extend past a token, or past a segment without token times, and
// how much speech beyond that counts as missed.
constexpr double kTokenTolerance = 0.3;
constexpr double kSegmentTolerance = 0.5;
constexpr double kMinMissedSpeech = 0.6;

constexpr double kMargin = 0.3;

// Records `gap`, the time between two words, if its inner part `clear` has `least` seconds of clear
// speech. The gap is trimmed to a margin around the speech in `clear`.
void note_gap(std::span<const Speech> speech, Interval gap, Interval clear, double least,
              std::vector<Interval>& missed) {
  std::vector<Speech> runs = speech_within(speech, clear);
  double seconds = 0;
  for (const Speech& run : runs) seconds += run.is_clear() ? run.end - run.start : 0;
  if (clear.start >= clear.end || seconds < least) return;
  missed.push_back({std::max(gap.start, runs.front().start - kMargin),
                    std::min(gap.end, runs.back().end + kMargin)});
}

}  // namespace

bool has_times(const TimedTokens& segment) {
  return std::ranges::any_of(segment.tokens, [](const Token& token) { return token.time.end > 0; });
}

std::vector<Interval> missed_speech(std::span<const Speech> speech,
                                    std::span<const TimedTokens> segments) {
  std::vector<Interval> missed;
  if (speech.empty()) return missed;
  double last_word = 0;
  double reached = 0;
  const auto pass = [&](Interval time, double reach) {
    note_gap(speech, {last_word, time.start}, {reached, time.start - reach},
             segments.empty() ? search::kShortestSpeech : kMinMissedSpeech, missed);
    last_word = std::max(last_word, time.end);
    reached = last_word + reach;
  };
  for (const TimedTokens& segment : segments) {
    if (!has_times(segment)) {
      pass({segment.start, segment.end}, kSegmentTolerance);
      continue;
    }
    for (const Token& token : segment.tokens) pass(token.time, kTokenTolerance);
  }
  const double end = speech.back().end + kMargin;
  pass({end, end}, 0);
  return missed;
}

}  // namespace pinna::safeguards

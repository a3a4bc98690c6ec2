#include "search/timing/attention.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "search/timing/words.hpp"

namespace pinna::search {
namespace {

// In seconds: how far a token may reach before and after the peak of its attention.
constexpr double kLead = 0.5;
constexpr double kTail = 0.8;
constexpr double kEdgeSlack = 0.06;
constexpr double kShortestToken = 0.13;
constexpr float kShareAfterPause = 0.3F;

auto tokens_of(std::span<TimedTokens> segments) {
  return segments | std::views::transform(&TimedTokens::tokens) | std::views::join;
}

// The part of `time` that is in one utterance, and near the peak of the attention. A row attends
// from the end of the word before its own, so a word after a pause draws attention on both sides of
// it, and a word before a pause on one side only.
Interval attended_part(Interval time, std::span<const float> attention,
                       std::span<const Interval> utterances, double frame) {
  const auto frame_at = [&](double moment) -> std::size_t { return std::lround(moment / frame); };
  const auto weights = [&](Interval part) {
    const std::size_t first = std::min(frame_at(part.start), attention.size() - 1);
    const std::size_t end = std::clamp(frame_at(part.end), first + 1, attention.size());
    return attention.subspan(first, end - first);
  };
  Interval best = time;
  float most = 0;
  for (const Interval& utterance : utterances) {
    const Interval part{std::max(time.start, utterance.start - kEdgeSlack),
                        std::min(time.end, utterance.end + kEdgeSlack)};
    if (part.start >= part.end) continue;
    const std::span<const float> within = weights(part);
    const float sum = std::reduce(within.begin(), within.end());
    if (sum < kShareAfterPause * most) continue;
    best = part;
    most = overlap(part, utterance) < kShortestToken ? 0 : sum;
  }
  const double peak =
      frame * static_cast<double>(std::ranges::max_element(weights(best)) - attention.begin());
  return {std::clamp(peak - kLead, best.start, best.end),
          std::clamp(peak + kTail, best.start, best.end)};
}

}  // namespace

// A row attends to the token that it predicts, which is the next one.
void time_tokens(std::span<TimedTokens> segments, const TokenRows& rows,
                 const Alignment& alignment) {
  const auto count = static_cast<std::size_t>(std::ranges::distance(tokens_of(segments)));
  const auto firsts = alignment.first_frames(rows.first, rows.first + count + 1);
  for (std::size_t i = 0; Token& token : tokens_of(segments)) {
    token.time = {rows.time_of(firsts[i]), rows.time_of(firsts[i + 1])};
    ++i;
  }
}

void tighten_times(std::span<TimedTokens> segments, const TokenRows& rows,
                   const Alignment& alignment, std::span<const Speech> speech) {
  const std::vector<Interval> utterances = utterances_of(speech);
  std::optional<double> last_end;
  for (std::size_t row = rows.first; Token& token : tokens_of(segments)) {
    const std::span<const float> attention = alignment.attention(row++);
    if (is_spoken(rows.spelling(token.id))) {
      token.time = attended_part(token.time, attention, utterances, rows.frame_seconds);
      last_end = token.time.end;
    } else {
      token.time.start = token.time.end = last_end.value_or(token.time.end);
    }
  }
}

void time_at_peaks(std::span<Token> tokens, const TokenRows& rows, const Alignment& alignment) {
  std::vector<std::size_t> spoken;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (is_spoken(rows.spelling(tokens[i].id))) spoken.push_back(rows.first + i);
  }
  const std::vector<std::size_t> peaks = alignment.peaks(spoken);
  double now = peaks.empty() ? 0 : rows.time_of(peaks.front());
  for (std::size_t i = 0, next = 0; i < tokens.size(); ++i) {
    tokens[i].time = {now, now};
    if (next == spoken.size() || spoken[next] != rows.first + i) continue;
    ++next;
    tokens[i].time.end = now = rows.time_of(next < peaks.size() ? peaks[next] : peaks.back() + 1);
  }
}

}  // namespace pinna::search

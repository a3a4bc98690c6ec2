#include "search/attention/grammar.hpp"

#include <algorithm>

namespace pinna::search {
namespace {

// Timestamps are rough. Only this much speech after a segment shows that the model has left some
// out.
constexpr double kMissedSpeech = 1.0;
// Once the model has opened a segment, it agrees that there is more, so less will do.
constexpr double kAnnouncedSpeech = 0.3;

// The time by which `amount` seconds of clear speech have passed since `time`, if they ever do.
std::optional<double> after_speech(const WhisperRequest& request, double time, double amount) {
  for (const Speech& run : request.speech) {
    const double length = run.is_clear() ? overlap(run, {time, run.end}) : 0;
    if (request.safeguards && length >= amount) return run.end - length + amount;
    amount -= length;
  }
  return std::nullopt;
}

}  // namespace

Query allowed_after(const WhisperRules& rules, const WhisperRequest& request,
                    std::span<const Token> tokens) {
  const auto is_time = [&](const Token& token) { return rules.timestamps.contains(token.id); };
  Query query{.ranges = {TokenRange{0, rules.end + 1}, rules.timestamps},
              .banned = tokens.empty() ? rules.suppressed_at_first : rules.suppressed};
  auto& [text, time] = query.ranges;
  if (!request.timestamps) {
    time = {};
    return query;
  }
  if (tokens.empty()) {
    text = {};
    time.end = std::min(time.end, time.begin + rules.latest_first_timestamp + 1);
    return query;
  }

  const std::int32_t last = std::find_if(tokens.rbegin(), tokens.rend(), is_time)->id;
  const double now = rules.seconds(last);
  if (!is_time(tokens.back())) {  // Within a segment, which cannot have zero length.
    time.begin = last + 1;
  } else if (tokens.size() == 1 || is_time(tokens[tokens.size() - 2])) {  // One has just opened.
    time = {};
    if (after_speech(request, now, tokens.size() > 1 ? kAnnouncedSpeech : kMissedSpeech)) {
      text.end = rules.end;
    }
  } else {  // One has just closed: another opens, or the text ends.
    text.begin = rules.end;
    time.begin = last;
    if (request.safeguards && request.speech_after(now) == 0) time = {};
    if (const auto latest = after_speech(request, now, kMissedSpeech)) {
      text = {};
      time.end = std::min(time.end, rules.timestamps.begin + 1 +
                                        static_cast<std::int32_t>(*latest / kSecondsPerTimestamp));
    }
  }
  return query;
}

}  // namespace pinna::search

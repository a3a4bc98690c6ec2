#include "search/whisper/grammar.hpp"

#include <algorithm>
#include <functional>

#include "search/bias_account.hpp"

namespace pinna::search {
namespace {

// In seconds. Timestamps are imprecise, so it takes this much speech after a segment to show that
// the model has skipped some.
constexpr double kMissedSpeech = 1.0;
// Once the model has opened a segment, it agrees that speech follows, so a lower threshold applies.
constexpr double kAnnouncedSpeech = 0.3;

// The time by which `amount` seconds of clear speech have passed since `time`, if they ever do.
std::optional<double> after_speech(const WindowRequest& request, double time, double amount) {
  for (const Speech& run : request.speech) {
    const double length = run.is_clear() ? overlap(run, {time, run.end}) : 0;
    if (request.safeguards && length >= amount) return run.end - length + amount;
    amount -= length;
  }
  return std::nullopt;
}

Query allowed_after(const WhisperRules& rules, const WindowRequest& request,
                    std::span<const Token> tokens) {
  const auto is_time = [&](const Token& token) { return rules.timestamps.contains(token.id); };
  Query query{.ranges = {TokenRange{0, rules.end() + 1}, rules.timestamps},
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
  } else if (tokens.size() == 1 || is_time(tokens[tokens.size() - 2])) {
    // A segment has just opened.
    time = {};
    if (after_speech(request, now, tokens.size() > 1 ? kAnnouncedSpeech : kMissedSpeech)) {
      text.end = rules.end();
    }
  } else {  // A segment has just closed: another opens, or the text ends.
    text.begin = rules.end();
    time.begin = last;
    if (request.safeguards && request.speech_after(now) == 0) time = {};
    if (const auto latest = after_speech(request, now, kMissedSpeech)) {
      text = {};
      time.end = std::min(time.end, rules.timestamps.begin + 1 +
                                        static_cast<std::int32_t>(*latest / rules.frame_seconds));
    }
  }
  return query;
}

Answer with_added_words(const WhisperRules& rules, const Query& query, Answer answer) {
  auto& [best, log_sum_exp] = answer.ranges[0];
  for (std::size_t i = 0; i < query.watched.size(); ++i) {
    if (query.watched[i] < rules.timestamps.end) continue;
    best.push_back({query.watched[i], answer.watched[i]});
    log_sum_exp = log_add(log_sum_exp, answer.watched[i]);
  }
  std::ranges::stable_sort(best, std::greater(), &Candidate::logit);
  best.resize(std::min(best.size(), query.count));
  return answer;
}

// Text is ruled out when all timestamps together are likelier than the best text token.
Continuations text_or_timestamps(const Query& query, const Answer& answer) {
  const auto& [text, time] = answer.ranges;
  if (text.best.empty() || time.log_sum_exp > text.best.front().logit)
    return {time.best, time.log_sum_exp};
  Continuations both{best_and_watched(query, answer), log_add(text.log_sum_exp, time.log_sum_exp)};
  both.candidates.insert(both.candidates.end(), time.best.begin(), time.best.end());
  return both;
}

}  // namespace

// Words that fine-tuning added lie past the timestamps, outside both ranges, so they are watched.
Query WhisperGrammar::query_after(std::span<const Token> tokens) const {
  Query query = allowed_after(rules_, request_, tokens);
  if (!query.ranges[0].contains(0)) return query;
  for (const auto& [token, spelling] : rules_.added_words) {
    if (!std::ranges::binary_search(query.banned, token)) query.watched.push_back(token);
  }
  return query;
}

Continuations WhisperGrammar::continuations(const Query& query, const Answer& answer) const {
  if (rules_.added_words.empty()) return text_or_timestamps(query, answer);
  return text_or_timestamps(query, with_added_words(rules_, query, answer));
}

}  // namespace pinna::search

#include "search/attention/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/log.hpp"
#include "search/attention/loops.hpp"
#include "search/attention/segments.hpp"

namespace pinna::search {
namespace {

// These four are the reference decoder's.
constexpr int kPasses = 6;
constexpr double kTemperatureStep = 0.2;
constexpr double kLeastMeanLogprob = -1;
constexpr double kNoSpeech = 0.6;

// Of the voice detector's mean probability.
constexpr double kClearSpeech = 0.95;
constexpr double kUnclearSpeech = 0.8;

constexpr double kLongestWordless = 6;  // In seconds.
constexpr double kSomeNoSpeech = 0.3;
constexpr double kNoLanguage = 0.6;
constexpr double kGuessedOpening = -2;

constexpr double kSureLanguage = 0.7;
// To leave the language so far takes this probability, over so many seconds of speech.
constexpr double kSureChange = 0.9;
constexpr double kLastingChange = 8;
// The seconds that are given up to a loop that no pass gets out of. The rest is heard afresh.
constexpr double kLostToLoop = 5;

double mean_logprob(std::span<const Token> tokens) {
  double sum = 0;
  for (const Token& token : tokens) sum += token.logprob;
  return sum / static_cast<double>(tokens.size());
}

double mean_probability(std::span<const Speech> speech) {
  double sum = 0;
  double seconds = 0;
  for (const Speech& run : speech) {
    sum += run.probability * (run.end - run.start);
    seconds += run.end - run.start;
  }
  return sum / seconds;
}

// Two languages may share a token.
void keep_once(std::vector<std::int32_t>& tokens) {
  std::ranges::sort(tokens);
  tokens.erase(std::ranges::unique(tokens).begin(), tokens.end());
}

}  // namespace

WhisperSearch::WhisperSearch(const WhisperRules& rules, WhisperRequest request)
    : rules_(rules), request_(std::move(request)) {
  Query query{.watched = rules.languages, .wants_total = true};
  keep_once(query.watched);
  keep_once(request_.languages);
  if (request_.languages.empty()) request_.languages = query.watched;
  query.watched.push_back(rules.no_speech);
  feeds_ = {{.tokens = {rules.start}, .query = std::move(query)}};
}

std::vector<std::int32_t> WhisperSearch::opening(bool timestamps) const {
  std::vector<std::int32_t> tokens{rules_.start};
  if (language_) {
    tokens.insert(tokens.end(),
                  {*language_, request_.translate ? rules_.translate : rules_.transcribe});
  }
  if (!timestamps) tokens.push_back(rules_.no_timestamps);
  return tokens;
}

void WhisperSearch::listen(const Answer& answer) {
  check_finite(answer.total);
  no_speech_ = std::exp(answer.watched.back() - answer.total);
  if (request_.languages.empty()) return;
  const std::vector<std::int32_t>& watched = feeds_.front().query.watched;
  const auto logit = [&](std::int32_t token) {
    return answer.watched[std::ranges::find(watched, token) - watched.begin()];
  };
  const auto among_allowed = [&](std::int32_t token) {
    double odds = 0;
    for (const std::int32_t other : request_.languages)
      odds += std::exp(logit(other) - logit(token));
    return 1 / odds;
  };
  const auto all = std::span(answer.watched).first(answer.watched.size() - 1);
  any_language_ =
      std::exp(std::ranges::max(all) - std::accumulate(all.begin(), all.end(), kRuledOut, log_add));
  const std::int32_t best = std::ranges::max(request_.languages, {}, logit);
  const double likeliest = among_allowed(best);
  sure_of_language_ = likeliest >= kSureLanguage && no_speech_ <= kNoSpeech;
  const bool has_changed =
      sure_of_language_ && likeliest >= kSureChange && request_.speech_after(0) >= kLastingChange;
  const std::int32_t chosen = has_changed ? best : request_.expected_language.value_or(best);
  is_deferred_ = request_.may_defer && chosen != best;
  language_ = chosen;
  language_probability_ = among_allowed(chosen);
}

void WhisperSearch::begin_pass() {
  std::vector<std::int32_t> prefix = opening(request_.timestamps);
  if (!request_.prompt.empty()) {
    prefix.insert(prefix.begin(), request_.prompt.begin(), request_.prompt.end());
    prefix.insert(prefix.begin(), rules_.previous);
  }
  const std::size_t after_listening = request_.prompt.empty() ? 1 : 0;
  const std::size_t known = passes_ == 0 ? after_listening : prefix.size();
  beam_.emplace(rules_, request_, std::move(prefix), known, kTemperatureStep * passes_++);
  feeds_ = beam_->feeds();
}

std::vector<Fork> WhisperSearch::advance(std::span<const Answer> answers) {
  if (!beam_) {
    listen(answers.front());
    is_deferred_ ? feeds_.clear() : begin_pass();
    return {};
  }
  std::vector<Fork> forks = beam_->advance(feeds_, answers);
  const std::span<const Token> tokens = beam_->best();
  const bool watches = request_.safeguards && tokens.back().id != rules_.end;
  const auto loop = watches ? find_loop(rules_, request_, tokens) : std::nullopt;
  if (!loop && !beam_->finished()) {
    feeds_ = beam_->feeds();
    return forks;
  }
  const auto kept = loop ? tokens.first(loop->sound_tokens) : tokens;
  Pass pass{{kept.begin(), kept.end()}, loop && !loop->spans_segments, mean_logprob(kept)};
  if (request_.readings && !loop && passes_ == 1) pass.ranking = beam_->ranking();
  judge(std::move(pass));
  return {};
}

// Where the model doubts that there is speech, a clear verdict of the voice detector decides.
// Otherwise the text does, as in the reference.
bool WhisperSearch::is_silence(bool text_is_doubtful) const {
  if (no_speech_ <= kNoSpeech) return false;
  if (request_.speech.empty()) return text_is_doubtful;
  return mean_probability(request_.speech) < (text_is_doubtful ? kClearSpeech : kUnclearSpeech);
}

// A laugh or a cry is a voice with no words. The model then writes a stock phrase, of which it is
// sure once it has begun. So its mean log-probability tells little, and these signs are counted.
bool WhisperSearch::is_wordless(std::span<const Token> tokens) const {
  if (request_.speech.empty() || request_.speech_after(0) > kLongestWordless) return false;
  const auto first =
      std::ranges::find_if(tokens, [&](const Token& token) { return rules_.is_text(token.id); });
  const std::array signs{no_speech_ > kSomeNoSpeech, any_language_ < kNoLanguage,
                         first != tokens.end() && first->logprob < kGuessedOpening};
  const auto count = std::ranges::count(signs, true);
  return mean_probability(request_.speech) < kClearSpeech ? count >= 2
                                                          : count == 3 && no_speech_ > kNoSpeech;
}

void WhisperSearch::judge(Pass pass) {
  feeds_.clear();
  const bool doubtful = pass.loops || pass.mean_logprob < kLeastMeanLogprob;
  if (request_.safeguards && passes_ == 1 && (is_silence(doubtful) || is_wordless(pass.tokens)))
    return;
  if (passes_ == 1 ||
      std::pair(!pass.loops, pass.mean_logprob) > std::pair(!best_.loops, best_.mean_logprob)) {
    best_ = std::move(pass);
    best_temperature_ = kTemperatureStep * (passes_ - 1);
  }
  if (request_.safeguards && doubtful && passes_ < kPasses) {
    log(LogLevel::debug, "a window is in doubt; trying the temperature ",
        kTemperatureStep * passes_);
    begin_pass();
  }
}

// Another reading must be sound, and account for the same audio.
Hypothesis WhisperSearch::result() const {
  Hypothesis heard = segments_of(best_.tokens);
  heard.temperature = best_temperature_;
  heard.no_speech = no_speech_;
  heard.language_probability = language_probability_;
  heard.is_deferred = is_deferred_;
  if (!request_.readings || heard.segments.empty()) return heard;
  const double logprob = best_.ranking.empty()
                             ? best_.mean_logprob * static_cast<double>(best_.tokens.size())
                             : best_.ranking.front().logprob;
  heard.readings.push_back({heard.segments, logprob});
  for (std::size_t i = 1; i < best_.ranking.size(); ++i) {
    const std::span<const Token> tokens = best_.ranking[i].tokens;
    if (request_.safeguards && tokens.size() > 1 &&
        find_loop(rules_, request_, tokens.first(tokens.size() - 1))) {
      continue;
    }
    Hypothesis other = segments_of(tokens);
    if (other.resume_at == heard.resume_at) {
      heard.readings.push_back({std::move(other.segments), best_.ranking[i].logprob});
    }
  }
  return heard;
}

Hypothesis WhisperSearch::segments_of(std::span<const Token> tokens) const {
  Hypothesis heard = whisper_segments(rules_, tokens, request_.duration);
  if (best_.loops && !request_.is_aligned && !heard.resume_at && !heard.segments.empty()) {
    TimedTokens& last = heard.segments.back();
    heard.resume_at = last.end = std::min(last.end, last.start + kLostToLoop);
  }
  if (heard.resume_at && request_.speech_after(*heard.resume_at) < kShortestSpeech) {
    heard.resume_at.reset();
  }
  return heard;
}

}  // namespace pinna::search

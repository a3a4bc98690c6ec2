#include "search/autoregressive/passes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/log.hpp"
#include "search/autoregressive/loops.hpp"
#include "search/autoregressive/segments.hpp"
#include "text/plain_words.hpp"
#include "text/shared_words.hpp"

namespace pinna::search {
namespace {

// These three values come from the reference Whisper decoder.
constexpr double kTemperatureStep = 0.2;
constexpr double kMinMeanLogprob = -1;
constexpr double kNoSpeech = 0.6;

// The probability at which a language, once confirmed by its text, is adopted for the recording.
constexpr double kLikelyLanguage = 0.7;
// Switching from the language so far takes a confident detection and this many seconds of speech.
constexpr double kMinSecondsToSwitchLanguage = 8;
// The seconds given up to a loop that no pass escapes. The audio after them is transcribed again.
constexpr double kSecondsSkippedAtLoop = 5;

std::vector<std::string> plain_words_of(const DecoderRules& rules, std::span<const Token> tokens) {
  std::string bytes;
  for (const Token& token : tokens) {
    if (rules.is_text(token.id)) bytes += rules.spelling(token.id);
  }
  return text::plain_words(bytes);
}

// Two languages may share a token.
void keep_once(std::vector<std::int32_t>& tokens) {
  std::ranges::sort(tokens);
  tokens.erase(std::ranges::unique(tokens).begin(), tokens.end());
}

}  // namespace

PassSearch::PassSearch(const DecoderRules& rules, WindowRequest request)
    : rules_(rules), request_(std::move(request)), prefix_(rules.opening(request_)) {
  Query query{.watched = rules.languages, .wants_total = true};
  keep_once(query.watched);
  keep_once(request_.languages);
  if (request_.languages.empty()) request_.languages = query.watched;
  if (rules.no_speech) query.watched.push_back(*rules.no_speech);
  feeds_ = {{.tokens = prefix_, .query = std::move(query)}};
}

std::vector<std::int32_t> PassSearch::bare_prefix() const {
  return rules_.prefix(request_, {language()});
}

void PassSearch::detect_language_and_speech(const Answer& answer) {
  check_finite(answer.total);
  if (rules_.no_speech) no_speech_ = std::exp(answer.watched.back() - answer.total);
  if (request_.languages.empty()) return;
  const std::vector<std::int32_t>& watched = feeds_.front().query.watched;
  const auto logit = [&](std::int32_t token) {
    return answer.watched[std::ranges::find(watched, token) - watched.begin()];
  };
  const auto setup_in = [&](std::int32_t token) {
    double odds = 0;
    for (const std::int32_t other : request_.languages)
      odds += std::exp(logit(other) - logit(token));
    return Setup{token, 1 / odds};
  };
  const auto all = std::span(answer.watched).first(watched.size() - (rules_.no_speech ? 1 : 0));
  const auto top = std::ranges::max_element(all);
  likeliest_ = {watched[top - all.begin()],
                *top - std::accumulate(all.begin(), all.end(), kRuledOut, log_add)};
  is_silent_ = !rules_.is_suggestible && rules_.no_speech && request_.languages.size() > 1 &&
               answer.watched.back() > *top;
  std::ranges::stable_sort(request_.languages, std::greater(), logit);
  best_.setup = setup_in(request_.languages.front());
  if (const auto expected = request_.expected_language) {
    if (is_sure_of_language() && request_.speech_after(0) >= kMinSecondsToSwitchLanguage) return;
    is_deferred_ = request_.may_defer && !is_silent_ && *expected != request_.languages.front();
    best_.setup = setup_in(*expected);
  } else if (request_.safeguards && best_.setup.language_probability < kSureLanguage) {
    runner_up_ = setup_in(request_.languages[1]);
  }
}

bool PassSearch::is_sure_of_language() const {
  const bool has_text = finished() && passes_ > 0;
  return best_.setup.language_probability >= (has_text ? kLikelyLanguage : kSureLanguage) &&
         no_speech_ <= kNoSpeech && !is_silent_ &&
         (request_.speech.empty() || has_sure_speech(request_.speech));
}

void PassSearch::begin_pass(const Setup& setup) {
  setup_ = setup;
  std::vector<std::int32_t> prefix =
      rules_.prefix(request_, {setup.language,
                               request_.prompt.first(setup.has_prompt ? request_.prompt.size() : 0),
                               request_.timestamps});
  const std::size_t known = std::ranges::mismatch(prefix, prefix_).in1 - prefix.begin();
  prefix_ = prefix;
  // The reference's limit loses speech in scripts that take many tokens. The guard against loops
  // makes it unnecessary.
  const std::size_t limit = request_.safeguards ? rules_.positions : rules_.reference_limit;
  const BeamOptions options{.width = request_.beam_size,
                            .is_adaptive = request_.is_beam_adaptive,
                            .temperature = setup.temperature,
                            .max_tokens = std::min(rules_.positions - prefix.size() - 1, limit),
                            .bias = request_.bias,
                            .seed = setup.temperature > 0 ? request_.seed() : 0};
  beam_.emplace(*grammar_, options, std::move(prefix), known);
  feeds_ = beam_->feeds();
}

std::vector<Fork> PassSearch::advance(std::span<const Answer> answers) {
  if (!beam_) {
    detect_language_and_speech(answers.front());
    is_deferred_ || is_silent_ ? feeds_.clear() : begin_pass(best_.setup);
    return {};
  }
  std::vector<Fork> forks = beam_->advance(feeds_, answers);
  const std::span<const Token> tokens = beam_->best();
  const bool watches = request_.safeguards && !rules_.is_end(tokens.back().id);
  const auto loop = watches ? find_loop(rules_, request_, tokens) : std::nullopt;
  if (!loop && !beam_->finished()) {
    feeds_ = beam_->feeds();
    return forks;
  }
  const auto kept = loop ? tokens.first(loop->kept_tokens) : tokens;
  Pass pass{setup_, {kept.begin(), kept.end()}, loop && !loop->spans_segments, mean_logprob(kept)};
  // No times will show whether this text follows the audio.
  const bool is_untimed = !request_.is_aligned && rules_.timestamps.empty();
  pass.loops |= request_.safeguards && is_untimed && is_repetitive(kept);
  if (request_.hypotheses && !loop && setup_.temperature == 0) pass.ranking = beam_->ranking();
  finish_pass(std::move(pass));
  return {};
}

// A prompt may change how words are spelled. If it changes most of them, it has changed the
// language. Of two languages, the one whose text is likelier with it wins.
bool PassSearch::is_better(const Pass& pass) const {
  if (pass.setup.has_prompt != best_.setup.has_prompt) {
    const std::vector<std::string> words = plain_words_of(rules_, pass.tokens);
    return !pass.loops &&
           text::count_shared_words(words, plain_words_of(rules_, best_.tokens)) < words.size() / 2;
  }
  const auto merit = [&](const Pass& each) {
    const double prior =
        pass.setup.language == best_.setup.language ? 0 : std::log(each.setup.language_probability);
    return std::pair(!each.loops,
                     each.mean_logprob + (prior / static_cast<double>(each.tokens.size())));
  };
  return merit(pass) > merit(best_);
}

// Whisper has learned to translate into English, and a prompt in English is enough to start that.
// One that is mostly outside ASCII is not English, and may be there to choose the script.
bool PassSearch::may_be_translated() const {
  const auto spoken = language();
  if (!rules_.is_suggestible || !request_.target.empty() || !spoken ||
      rules_.language_code(*spoken) == "en")
    return false;
  std::string prompt;
  for (const std::int32_t token : request_.prompt) prompt += rules_.spelling(token);
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  return 2 * std::ranges::count_if(prompt, is_ascii) > std::ssize(prompt);
}

void PassSearch::finish_pass(Pass pass) {
  feeds_.clear();
  if (passes_++ == 0 || is_better(pass)) best_ = std::move(pass);
  if (!request_.safeguards) return;
  if (const auto rival = std::exchange(runner_up_, {})) return begin_pass(*rival);
  Setup next = best_.setup;
  if (!std::exchange(has_tried_without_prompt_, true) && may_be_translated()) {
    next.has_prompt = false;
    return begin_pass(next);
  }
  // If there is detected speech, the later `Review` decides what is not speech.
  const bool is_doubtful = best_.loops || best_.mean_logprob < kMinMeanLogprob;
  if (is_doubtful && no_speech_ > kNoSpeech && request_.speech.empty()) return best_.tokens.clear();
  next.temperature = setup_.temperature + kTemperatureStep;
  if (!best_.loops || next.temperature > 1 + (kTemperatureStep / 2)) return;
  log(LogLevel::debug, "a window is in a loop; trying the temperature ", next.temperature);
  begin_pass(next);
}

// An alternative hypothesis is kept only if it has no loop and covers the same audio.
WindowResult PassSearch::result() const {
  WindowResult result = segments_of(best_.tokens);
  result.temperature = best_.setup.temperature;
  result.no_speech = no_speech_;
  result.language_probability = best_.setup.language_probability;
  result.likeliest_language = rules_.language_code(likeliest_.token);
  result.likeliest_probability = std::exp(likeliest_.logit);
  result.is_deferred = is_deferred_;
  if (!request_.hypotheses || result.segments.empty()) return result;
  const double logprob = best_.ranking.empty()
                             ? best_.mean_logprob * static_cast<double>(best_.tokens.size())
                             : best_.ranking.front().logprob;
  result.hypotheses.push_back({result.segments, logprob});
  for (std::size_t i = 1; i < best_.ranking.size(); ++i) {
    const std::span<const Token> tokens = best_.ranking[i].tokens;
    if (request_.safeguards && tokens.size() > 1 &&
        find_loop(rules_, request_, tokens.first(tokens.size() - 1))) {
      continue;
    }
    WindowResult other = segments_of(tokens);
    if (other.resume_at == result.resume_at) {
      result.hypotheses.push_back({std::move(other.segments), best_.ranking[i].logprob});
    }
  }
  return result;
}

WindowResult PassSearch::segments_of(std::span<const Token> tokens) const {
  WindowResult result = split_at_timestamps(rules_, tokens, request_.duration);
  if (rules_.timestamps.empty()) return result;
  if (best_.loops && !request_.is_aligned && !result.resume_at && !result.segments.empty()) {
    TimedTokens& last = result.segments.back();
    result.resume_at = last.end = std::min(last.end, last.start + kSecondsSkippedAtLoop);
  }
  if (result.resume_at && request_.speech_after(*result.resume_at) < kShortestSpeech) {
    result.resume_at.reset();
  }
  return result;
}

}  // namespace pinna::search

#include "search/autoregressive/window.hpp"

#include <algorithm>
#include <utility>

#include "audio/source.hpp"
#include "search/timing/attention.hpp"
#include "search/timing/estimate.hpp"
#include "search/timing/words.hpp"

namespace pinna::search {
namespace {

// Whisper makes fewer errors without timestamp tokens, and an alignment gives more accurate times.
// But the words of a translation do not follow the audio.
bool times_by_alignment(const DecoderRules& rules, const WindowOptions& options,
                        std::span<const Speech> speech) {
  return rules.aligns_well && options.target_language.empty() &&
         (rules.timestamps.empty() || (options.asked->safeguards && !speech.empty()));
}

WindowRequest request_for(const DecoderRules& rules, const WindowOptions& options,
                          std::span<const float> samples, std::span<const Speech> speech,
                          bool is_aligned) {
  const std::string_view bytes(reinterpret_cast<const char*>(samples.data()), samples.size_bytes());
  WindowRequest request{.may_defer = options.following == Following::or_defers,
                        .target = options.target_language,
                        .timestamps = options.asked->timestamps && !is_aligned,
                        .is_aligned = is_aligned,
                        .safeguards = options.asked->safeguards,
                        .beam_size = options.beam_size,
                        .is_beam_adaptive = options.is_beam_adaptive,
                        .hypotheses = options.hypotheses > 0,
                        .prompt = options.prompt,
                        .bias = options.bias.get(),
                        .duration = audio::seconds(std::ssize(samples)),
                        .speech = speech,
                        .seed = std::bind_front(std::hash<std::string_view>(), bytes)};
  const bool listens = options.may_detect_language();
  const auto& allowed = options.allowed_languages;
  for (std::int32_t i = 0; i < std::ssize(rules.language_codes); ++i) {
    const std::string& code = rules.language_codes[i];
    const bool is_expected = !options.detect_language && code == options.language;
    if (is_expected) request.expected_language = rules.languages[i];
    if (is_expected || (listens && (allowed.empty() || std::ranges::count(allowed, code) > 0))) {
      request.languages.push_back(rules.languages[i]);
    }
  }
  return request;
}

// Times the words of each text, and makes its segments unless timestamp tokens have done so.
struct WordTimer {
  void operator()(WindowResult& result) const {
    std::size_t next = 0;
    for_each_text(result, [&](std::vector<TimedTokens>& segments) {
      rules.restore_letters(segments.front().tokens, options.written(result.language));
      if (rules.timestamps.empty()) {
        time_roughly(segments.front().tokens, next++);
      } else if (!time_closely(segments, alignments[next++])) {
        return;
      }
      segments = break_into_segments(rules.speller(), segments.front().tokens);
      if (!options.asked->timestamps) join_segments(segments);
    });
  }

  // Returns whether the text is one segment that is still to be broken up.
  bool time_closely(std::vector<TimedTokens>& segments, const Alignment& alignment) const {
    time_tokens(segments, rows, alignment);
    if (rules.aligns_well) tighten_times(segments, rows, alignment, speech);
    if (is_aligned) drop_unspoken(rows.spelling, segments.front().tokens);
    return is_aligned;
  }

  // Without timestamp tokens to train it, attention is only good enough to find skipped speech and
  // invented text. A few spoken words may share one peak.
  void time_roughly(std::vector<Token>& tokens, std::size_t text) const {
    constexpr std::size_t kMinUnspokenWords = 6;
    if (alignments.empty())
      return estimate_times(tokens, rows.spelling, speech, duration, is_cut_short);
    time_at_peaks(tokens, rows, alignments[text]);
    if (options.asked->safeguards && words_of(rows.spelling, tokens).size() >= kMinUnspokenWords)
      drop_unspoken(rows.spelling, tokens, kMinUnspokenWords);
    even_out_times(tokens, rows.spelling, speech, duration);
  }

  const DecoderRules& rules;
  const WindowOptions& options;
  std::span<const Speech> speech;
  double duration;
  TokenRows rows;
  bool is_aligned;
  bool is_cut_short;
  std::vector<Alignment> alignments = {};
};

}  // namespace

AutoregressiveWindow::AutoregressiveWindow(const DecoderRules& rules, const WindowOptions& options,
                                           std::span<const float> samples,
                                           std::span<const Speech> speech)
    : rules_(rules),
      options_(options),
      speech_(speech),
      duration_(audio::seconds(std::ssize(samples))),
      is_aligned_(times_by_alignment(rules, options, speech)),
      search_(rules, request_for(rules, options, samples, speech, is_aligned_)),
      owes_language_(options.detect_language) {}

std::string AutoregressiveWindow::language() const {
  const auto token = search_.language();
  // If several languages share the token, prefer the one that was requested.
  std::string code;
  for (std::size_t i = 0; i < rules_.languages.size(); ++i) {
    const std::string& each = rules_.language_codes.at(i);
    const bool is_asked =
        each == options_.language || std::ranges::count(options_.allowed_languages, each) > 0;
    if (rules_.languages[i] == token && (code.empty() || is_asked)) code = each;
  }
  return token ? code : options_.language;
}

std::optional<std::string> AutoregressiveWindow::take_sure_language() {
  if (!owes_language_ || !search_.is_sure_of_language()) return std::nullopt;
  owes_language_ = false;
  return language();
}

bool AutoregressiveWindow::start_aligning(const AlignText& align) {
  result_ = search_.result();
  result_.language = language();
  if (!options_.may_detect_language()) {
    result_.language_probability = 0;
  }
  // Speech that is already in the target language has been transcribed.
  is_aligned_ |= rules_.aligns_well && rules_.timestamps.empty() &&
                 options_.target_language == result_.language;
  if (!is_aligned_ && (rules_.timestamps.empty() || !options_.asked->word_timestamps)) return false;
  const auto frames = std::clamp<std::size_t>(
      static_cast<std::size_t>(result_.resume_at.value_or(duration_) / rules_.frame_seconds), 1,
      rules_.frames);
  // Rescoring happens after the window has left the decoder, so every hypothesis is aligned.
  for_each_text(result_, [&](const std::vector<TimedTokens>& segments) {
    std::vector<std::int32_t> tokens = search_.bare_prefix();
    for (const TimedTokens& segment : segments) {
      for (const Token& token : segment.tokens) tokens.push_back(token.id);
    }
    tokens.push_back(rules_.controls.end - 1);
    alignments_.push_back(align(tokens, frames));
  });
  return !alignments_.empty();
}

WindowResult AutoregressiveWindow::take_result() {
  if (result_.segments.empty() || (alignments_.empty() && !rules_.timestamps.empty()))
    return std::move(result_);
  WordTimer timer{rules_,
                  options_,
                  speech_,
                  duration_,
                  {rules_.speller(), search_.bare_prefix().size() - 1, rules_.frame_seconds},
                  is_aligned_,
                  options_.asked->safeguards && search_.is_cut_short()};
  for (const PendingAlignment& pending : alignments_) timer.alignments.push_back(pending());
  result_.remaining_work = std::move(timer);
  return std::move(result_);
}

}  // namespace pinna::search

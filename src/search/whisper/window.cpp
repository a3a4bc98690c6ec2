#include "search/whisper/window.hpp"

#include <algorithm>
#include <utility>

#include "audio/source.hpp"
#include "search/whisper/timing.hpp"

namespace pinna::search {
namespace {

bool translates(const WhisperRules& rules, const WindowOptions& options) {
  return rules.translates || options.asked->task == Task::translate;
}

// Whisper makes fewer errors without timestamp tokens, and an alignment gives more accurate times.
// But the words of a translation do not follow the audio.
bool times_by_alignment(const WhisperRules& rules, const WindowOptions& options,
                        std::span<const Speech> speech) {
  return rules.aligns_well && options.asked->safeguards && !speech.empty() &&
         !translates(rules, options);
}

WhisperRequest request_for(const WhisperRules& rules, const WindowOptions& options,
                           std::span<const float> samples, std::span<const Speech> speech,
                           bool is_aligned) {
  const std::string_view bytes(reinterpret_cast<const char*>(samples.data()), samples.size_bytes());
  WhisperRequest request{.may_defer = options.following == Following::or_defers,
                         .translate = translates(rules, options),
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

// Rescoring happens after the window has left the decoder, so every hypothesis is aligned.
std::vector<std::vector<TimedTokens>*> texts_of(WindowResult& result) {
  std::vector<std::vector<TimedTokens>*> all;
  if (result.hypotheses.empty()) all.push_back(&result.segments);
  for (Hypothesis& hypothesis : result.hypotheses) all.push_back(&hypothesis.segments);
  std::erase_if(all, [](const auto* segments) { return segments->empty(); });
  return all;
}

struct WordTimer {
  void operator()(WindowResult& result) const {
    const auto texts = texts_of(result);
    for (std::size_t i = 0; i < alignments.size(); ++i) apply(alignments[i], *texts[i]);
    if (!result.hypotheses.empty()) result.segments = result.hypotheses.front().segments;
  }

  void apply(const Alignment& alignment, std::vector<TimedTokens>& segments) const {
    time_tokens(segments, alignment, first_row);
    if (rules.aligns_well) tighten_times(segments, rules, alignment, first_row, speech);
    if (!makes_segments) return;
    std::vector<Token> tokens = std::move(segments.front().tokens);
    drop_unspoken(rules, tokens);
    segments = break_into_segments(rules, tokens);
    if (!has_timestamps) join_segments(segments);
  }

  const WhisperRules& rules;
  std::span<const Speech> speech;
  std::size_t first_row;
  bool makes_segments;
  bool has_timestamps;
  std::vector<Alignment> alignments = {};
};

}  // namespace

WhisperWindow::WhisperWindow(const WhisperRules& rules, const WindowOptions& options,
                             std::span<const float> samples, std::span<const Speech> speech)
    : rules_(rules),
      options_(options),
      speech_(speech),
      duration_(audio::seconds(std::ssize(samples))),
      is_aligned_(times_by_alignment(rules, options, speech)),
      search_(rules, request_for(rules, options, samples, speech, is_aligned_)),
      owes_language_(options.detect_language) {}

std::string WhisperWindow::language() const {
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

std::optional<std::string> WhisperWindow::take_sure_language() {
  if (!owes_language_ || !search_.is_sure_of_language()) return std::nullopt;
  owes_language_ = false;
  return language();
}

bool WhisperWindow::start_aligning(const Aligner& align) {
  result_ = search_.result();
  result_.language = language();
  if (!options_.may_detect_language()) {
    result_.language_probability = 0;
  }
  if (!options_.asked->word_timestamps && !is_aligned_) return false;
  const auto frames = std::clamp<std::size_t>(
      static_cast<std::size_t>(result_.resume_at.value_or(duration_) / kSecondsPerTimestamp), 1,
      rules_.frames);
  for (const auto* segments : texts_of(result_)) {
    std::vector<std::int32_t> tokens = search_.sot_sequence(false);
    for (const TimedTokens& segment : *segments) {
      for (const Token& token : segment.tokens) tokens.push_back(token.id);
    }
    tokens.push_back(rules_.end);
    alignments_.push_back(align(tokens, frames));
  }
  return !alignments_.empty();
}

WindowResult WhisperWindow::take_result() {
  if (alignments_.empty()) return std::move(result_);
  WordTimer timer{rules_, speech_, search_.sot_sequence(false).size() - 1, is_aligned_,
                  options_.asked->timestamps};
  for (const PendingAlignment& pending : alignments_) timer.alignments.push_back(pending());
  result_.remaining_work = std::move(timer);
  return std::move(result_);
}

}  // namespace pinna::search

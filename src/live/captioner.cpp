#include "live/captioner.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numeric>
#include <utility>

#include "base/strings.hpp"
#include "live/agreement.hpp"
#include "text/punctuation.hpp"
#include "text/words.hpp"

namespace pinna::live {
namespace {

constexpr std::size_t kBlockSamples = 4 * vad::kFrameSamples;
constexpr double kMargin = 0.4;  // Seconds kept before speech, as for a file.
// After this many seconds a word is final, even if the runs disagree.
constexpr double kMaxPendingSeconds = 3;
// A number stays pending until it ends, for at most this many seconds: enough for a card number.
constexpr double kLongestNumber = 10;
// In seconds. It fits in one window of any model.
constexpr double kLongestContext = 28;

std::string text_after(std::string_view before, std::span<const Word> words) {
  std::string text;
  for (const Word& word : words) {
    text += concat(text::separator(before, word.text), word.text);
    before = word.text;
  }
  return text;
}

bool ends_sentence(const Word& word) {
  return text::closing_of(word.text) == text::Closing::sentence;
}

}  // namespace

void Captioner::push(std::span<const float> samples, double waiting) {
  while (!samples.empty()) {
    const auto part = samples.first(std::min(samples.size(), kBlockSamples - block_.size()));
    block_.insert(block_.end(), part.begin(), part.end());
    samples = samples.subspan(part.size());
    if (block_.size() == kBlockSamples) take_block(waiting);
  }
}

void Captioner::flush() {
  if (!block_.empty()) detect(std::exchange(block_, {}));
  if (is_open_) finish_words();
  reset(LiveEvent::Ending::flush);
}

void Captioner::discard() {
  reset(LiveEvent::Ending::discard);
}

void Captioner::reconfigure(const Pace& pace, TranscribeFunction transcribe_run) {
  pace_ = pace;
  transcribe_ = std::move(transcribe_run);
}

void Captioner::reset(LiveEvent::Ending ending) {
  first_ += std::ssize(std::exchange(block_, {}));
  end_utterance(ending);
  final_words_.clear();
  drop_before(heard());
}

void Captioner::take_block(double waiting) {
  detect(std::exchange(block_, {}));
  if (!is_open_) return pass_pause(heard() - (2 * kMargin));
  if (heard() - speech_end_ >= pace_.pause) {
    finish_words();
    end_utterance(LiveEvent::Ending::pause);
    pass_pause(std::max(final_end_, speech_end_));
  } else if (is_due(waiting)) {
    run(false);
    shorten_context();
  }
}

// Applies the same voice activity thresholds as for a file, but without look-ahead.
void Captioner::detect(std::span<const float> block) {
  const double start = heard();
  context_.insert(context_.end(), block.begin(), block.end());
  if (!pace_.vad_threshold) {
    if (std::ranges::count(block, 0.0F) == std::ssize(block)) return;
    speech_end_ = heard();
    if (!is_open_) begin(start);
    return;
  }
  const double frame = audio::seconds(vad::kFrameSamples);
  detector_.push(block);
  for (double end = start; const float probability : detector_.pop().running) {
    end = std::min(end + frame, heard());
    likely_frames_ =
        probability >= vad::kHysteresis * *pace_.vad_threshold ? likely_frames_ + 1 : 0;
    if (likely_frames_ < vad::kMinSpeechFrames || (!is_open_ && probability < *pace_.vad_threshold))
      continue;
    speech_end_ = end;
    if (!is_open_) begin(std::max(end - (likely_frames_ * frame), audio::seconds(first_)));
  }
}

void Captioner::begin(double start) {
  is_open_ = true;
  last_run_ = start;
  pass_pause(start - kMargin);
  segment_ = {.start = start, .end = start};
  emit_({.type = LiveEvent::Type::speech, .heard = heard(), .segment = segment_});
}

bool Captioner::is_due(double waiting) {
  constexpr double kBetweenWarnings = 60;
  if (heard() - audio::seconds(cut_) >= kLongestContext) return true;
  if (heard() - last_run_ < pace_.step - 1e-6) return false;
  if (waiting < pace_.step) return true;
  if (heard() >= next_warning_) {
    next_warning_ = heard() + kBetweenWarnings;
    warn("the stream has fallen behind, and takes longer steps");
  }
  return false;
}

void Captioner::finish_words() {
  constexpr double kTooLongToBeSilent = 2;
  run(true);
  const double from = std::max(final_end_, segment_.start);
  if (speech_end_ - from < kTooLongToBeSilent || !pace_.vad_threshold) return;
  warn(concat(std::fixed, std::setprecision(1), "speech from ", from, " s to ", speech_end_,
              " s got no words"));
  report({from, speech_end_, Gap::Reason::no_words});
}

void Captioner::report(const Gap& gap) const {
  emit_({.type = LiveEvent::Type::gap, .heard = heard(), .gap = gap});
}

void Captioner::warn(std::string text) const {
  emit_({.type = LiveEvent::Type::warning, .heard = heard(), .text = std::move(text)});
}

// Parakeet outputs nothing for some short contexts that start mid-sentence, and repeats that at
// every step. In that case the last cut of the context is undone.
void Captioner::run(bool is_whole) {
  last_run_ = heard();
  auto fresh = transcribe_from(cut_);
  if (!fresh && cut_ > first_ && heard() - audio::seconds(first_) < kLongestContext) {
    fresh = transcribe_from(first_);
    if (fresh) cut_ = first_;
  }
  if (fresh) {
    const std::span<const Word> words = *fresh;
    const auto rest = words.subspan(is_whole ? words.size() : count_final(words));
    finalize(words.first(words.size() - rest.size()), {rest.begin(), rest.end()});
  } else if (!pending_.empty() &&
             (is_whole ? !segment_.words.empty()
                       : pending_.front().end < heard() - kMaxPendingSeconds)) {
    finalize(std::exchange(pending_, {}), {});
  }
}

// Transcribes from sample `first`, and returns the words after the final ones. Returns nullopt if
// the words of earlier runs have vanished, since this run is then the more likely to be wrong.
std::optional<std::vector<Word>> Captioner::transcribe_from(std::int64_t first) {
  const double start = audio::seconds(first);
  Transcript transcript = transcribe_(std::span(context_).subspan(first - first_));
  std::vector<Word> words;
  for (Segment& segment : transcript.segments) {
    for (Word& word : segment.words) {
      word.start += start;
      word.end += start;
      words.push_back(std::move(word));
    }
  }
  if (words.empty() && final_end_ > start) return std::nullopt;
  if (!words.empty()) {
    const std::string& own = transcript.segments.back().language;
    segment_.language = own.empty() ? transcript.language : own;
  }
  if (!final_words_.empty()) {
    if (!pending_.empty()) split_joined_word(final_words_.back(), pending_.front(), words);
    const auto count =
        static_cast<std::ptrdiff_t>(count_already_final(final_words_.back(), pending_, words));
    words.erase(words.begin(), words.begin() + count);
  }
  // The previous utterance may have ended in digits, which this run spells out as more words.
  std::erase_if(words, [&](const Word& word) {
    return std::midpoint(word.start, word.end) < utterance_end_;
  });
  if (words.empty() && !pending_.empty()) return std::nullopt;
  return words;
}

// A run's last word waits for another word or a pause, since it may wrongly end the sentence. A
// single run, however confident, may overrule only the last word of the previous run.
std::size_t Captioner::count_final(std::span<const Word> fresh) const {
  const std::size_t agreed = count_agreed(pending_, fresh);
  const bool may_be_sure = pace_.sure && agreed + 1 >= pending_.size();
  const auto is_final = [&](std::size_t i) {
    const double age = heard() - fresh[i].end;
    if (age > kMaxPendingSeconds) return true;
    if (i + 1 == fresh.size() && age <= pace_.pause) return false;
    return i < agreed ||
           (may_be_sure && i + 1 < fresh.size() && fresh[i].probability >= *pace_.sure);
  };
  std::size_t count = 0;
  while (count < fresh.size() && is_final(count)) ++count;
  const std::size_t held = count_before_number(fresh, count);
  return held < count && fresh[held].start > heard() - kLongestNumber ? held : count;
}

// Makes `words` final and emits them. Long speech without a pause is split, at the end of a
// sentence if possible, so that no segment grows without limit.
void Captioner::finalize(std::span<const Word> words, std::vector<Word> pending) {
  constexpr double kShortestWord = 0.02;
  constexpr double kLongSegment = 15;
  const bool is_same = std::ranges::equal(pending, pending_, {}, &Word::text, &Word::text);
  pending_ = std::move(pending);
  if (words.empty() && is_same) return;
  LiveEvent event{
      .heard = heard(),
      .text = text_after(segment_.words.empty() ? "" : segment_.words.back().text, words),
      .pending = text_after("", pending_)};
  for (Word word : words) {
    final_words_.push_back(word);
    word.start = std::max(word.start, final_end_);
    word.end = final_end_ = std::max(word.end, word.start + kShortestWord);
    segment_.words.push_back(event.words.emplace_back(std::move(word)));
  }
  segment_.text += event.text;
  emit_(std::move(event));
  if (words.empty() || pending_.empty()) return;
  const double length = final_end_ - segment_.start;
  const bool may_end = ends_sentence(words.back()) && in_segments_ + length >= pace_.opening;
  if (length >= (may_end ? 1 : 2) * kLongSegment) {
    end_segment(LiveEvent::Ending::length);
    segment_ = {.start = final_end_, .end = final_end_};
    emit_({.type = LiveEvent::Type::speech, .heard = heard(), .segment = segment_});
  }
}

void Captioner::end_segment(LiveEvent::Ending ending) {
  const std::vector<Word>& words = segment_.words;
  segment_.start = words.empty() ? segment_.start : words.front().start;
  segment_.end = words.empty() ? std::max(speech_end_, segment_.start) : words.back().end;
  if (!words.empty()) in_segments_ += segment_.end - segment_.start;
  emit_(
      {.type = LiveEvent::Type::segment, .heard = heard(), .segment = segment_, .ending = ending});
}

void Captioner::end_utterance(LiveEvent::Ending ending) {
  if (std::exchange(is_open_, false)) end_segment(ending);
  if (pace_.keeps_context_across_pauses) utterance_end_ = speech_end_;
  pending_.clear();
  likely_frames_ = 0;
}

// An utterance's first words are recognised far better with the previous utterance as context.
void Captioner::pass_pause(double until) {
  if (pace_.keeps_context_across_pauses && final_end_ > audio::seconds(cut_))
    return shorten_context();
  drop_before(until);
}

// Cuts the context between final words, preferably after a sentence or at a short pause.
void Captioner::shorten_context() {
  if (heard() - audio::seconds(cut_) < pace_.context) return;
  const double latest = std::clamp(pending_.empty() ? heard() : pending_.front().start - 1,
                                   heard() - kLongestNumber, heard() - kMaxPendingSeconds - 0.5);
  const double earliest = std::min(heard() - (0.75 * pace_.context), latest - 1);
  double cut = earliest;
  double best = -1;
  for (std::size_t i = 1; i < final_words_.size(); ++i) {
    const Word& before = final_words_[i - 1];
    const double middle = std::midpoint(before.end, final_words_[i].start);
    const double fitness = final_words_[i].start - before.end + (ends_sentence(before) ? 0.3 : 0);
    if (middle >= earliest && middle <= latest && fitness >= best)
      std::tie(cut, best) = std::pair(middle, fitness);
  }
  if (const std::int64_t sample = std::llround(cut * audio::kSampleRate); sample > cut_)
    drop_before(audio::seconds(std::exchange(cut_, sample)));
}

void Captioner::drop_before(double time) {
  const auto count = std::clamp<std::int64_t>(std::llround(time * audio::kSampleRate) - first_, 0,
                                              std::ssize(context_));
  context_.erase(context_.begin(), context_.begin() + count);
  first_ += count;
  cut_ = std::max(cut_, first_);
  std::erase_if(final_words_, [&](const Word& word) { return word.end <= time; });
}

}  // namespace pinna::live

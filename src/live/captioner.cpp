#include "live/captioner.hpp"

#include <algorithm>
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
constexpr double kMargin = 0.4;  // Before speech, as for a file.
// A word is final after so long, whatever the runs make of it.
constexpr double kLongestDoubt = 3;
// One window of any model.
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
  discard();
}

void Captioner::discard() {
  first_ += std::ssize(std::exchange(block_, {}));
  end_utterance();
  drop_before(heard());
}

void Captioner::take_block(double waiting) {
  detect(std::exchange(block_, {}));
  if (!is_open_) return drop_before(heard() - (2 * kMargin));
  if (heard() - speech_end_ >= pace_.pause) {
    finish_words();
    end_utterance();
    drop_before(std::max(settled_end_, speech_end_));
  } else if (is_due(waiting)) {
    run(false);
    shorten_context();
  }
}

// By the rules of a file's speech gate, but with no wait for what follows.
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
  for (double end = start; const float probability : detector_.pop()) {
    end = std::min(end + frame, heard());
    likely_frames_ = probability >= vad::kHold * *pace_.vad_threshold ? likely_frames_ + 1 : 0;
    if (likely_frames_ < vad::kShortestRun || (!is_open_ && probability < *pace_.vad_threshold))
      continue;
    speech_end_ = end;
    if (!is_open_) begin(std::max(end - (likely_frames_ * frame), audio::seconds(first_)));
  }
}

void Captioner::begin(double start) {
  is_open_ = true;
  last_run_ = start;
  drop_before(start - kMargin);
  segment_ = {.start = start, .end = start};
  emit_({.type = LiveEvent::Type::speech, .heard = heard(), .segment = segment_});
}

bool Captioner::is_due(double waiting) {
  constexpr double kBetweenWarnings = 60;
  if (audio::seconds(std::ssize(context_)) >= kLongestContext) return true;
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
  const double from = std::max(settled_end_, segment_.start);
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

// A run's last word waits for another or for a pause, since it may wrongly end the sentence.
void Captioner::run(bool is_whole) {
  const double start = audio::seconds(first_);
  last_run_ = heard();
  Transcript transcript = hear_(context_);
  std::vector<Word> words;
  for (Segment& segment : transcript.segments) {
    for (Word& word : segment.words) {
      word.start += start;
      word.end += start;
      words.push_back(std::move(word));
    }
  }
  if (!words.empty()) segment_.language = transcript.language;
  const auto fresh = std::span(words).subspan(count_settled(settled_, words, start));
  // A run that suddenly lacks all that is pending has more likely failed than the one before.
  if (fresh.empty() && !pending_.empty()) {
    if (is_whole ? !settled_.empty() : pending_.front().end < heard() - kLongestDoubt)
      settle(std::exchange(pending_, {}), {});
    return;
  }
  std::size_t count = fresh.size();
  if (!is_whole && count > 0) {
    const bool pauses = fresh.back().end < heard() - pace_.pause;
    count = std::min(count_agreed(pending_, fresh), count - (pauses ? 0 : 1));
    while (count < fresh.size() && fresh[count].end < heard() - kLongestDoubt) ++count;
  }
  const auto rest = fresh.subspan(count);
  settle(fresh.first(count), {rest.begin(), rest.end()});
}

// Speech with no pause is parted at a sentence's end if it can be, so that no segment grows for
// ever.
void Captioner::settle(std::span<const Word> words, std::vector<Word> pending) {
  constexpr std::size_t kKept = 32;
  constexpr double kLongSegment = 15;
  const bool is_same = std::ranges::equal(pending, pending_, {}, &Word::text, &Word::text);
  pending_ = std::move(pending);
  if (words.empty() && is_same) return;
  LiveEvent event{
      .heard = heard(),
      .text = text_after(segment_.words.empty() ? "" : segment_.words.back().text, words),
      .pending = text_after("", pending_)};
  for (Word word : words) {
    settled_.push_back(word);
    word.start = std::max(word.start, settled_end_);
    word.end = settled_end_ = std::max(word.end, word.start);
    segment_.words.push_back(event.words.emplace_back(std::move(word)));
  }
  if (settled_.size() > kKept) settled_.erase(settled_.begin(), settled_.end() - kKept);
  segment_.text += event.text;
  emit_(std::move(event));
  if (!words.empty() && !pending_.empty() &&
      settled_end_ - segment_.start >= (ends_sentence(words.back()) ? 1 : 2) * kLongSegment) {
    end_segment();
    segment_ = {.start = settled_end_, .end = settled_end_};
    emit_({.type = LiveEvent::Type::speech, .heard = heard(), .segment = segment_});
  }
}

void Captioner::end_segment() {
  const std::vector<Word>& words = segment_.words;
  segment_.start = words.empty() ? segment_.start : words.front().start;
  segment_.end = words.empty() ? std::max(speech_end_, segment_.start) : words.back().end;
  emit_({.type = LiveEvent::Type::segment, .heard = heard(), .segment = segment_});
}

void Captioner::end_utterance() {
  if (std::exchange(is_open_, false)) end_segment();
  settled_.clear();
  pending_.clear();
  likely_frames_ = 0;
}

// It is cut between final words, best after a sentence or at a breath.
void Captioner::shorten_context() {
  if (audio::seconds(std::ssize(context_)) < pace_.context) return;
  const double latest = std::min(heard() - kLongestDoubt - 1,
                                 pending_.empty() ? heard() : pending_.front().start - 1);
  const double earliest = heard() - (0.75 * pace_.context);
  double cut = std::max(earliest, std::min(latest, heard() - (pace_.context / 2)));
  double best = -1;
  for (std::size_t i = 1; i < settled_.size(); ++i) {
    const Word& before = settled_[i - 1];
    const double middle = std::midpoint(before.end, settled_[i].start);
    const double fitness = settled_[i].start - before.end + (ends_sentence(before) ? 0.3 : 0);
    if (middle >= earliest && middle <= latest && fitness >= best)
      std::tie(cut, best) = std::pair(middle, fitness);
  }
  drop_before(cut);
}

void Captioner::drop_before(double time) {
  const auto count = std::clamp<std::int64_t>(std::llround(time * audio::kSampleRate) - first_, 0,
                                              std::ssize(context_));
  context_.erase(context_.begin(), context_.begin() + count);
  first_ += count;
}

}  // namespace pinna::live

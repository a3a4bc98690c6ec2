#include "assembly/assembler.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>

#include "assembly/joins.hpp"
#include "assembly/sentences.hpp"
#include "audio/source.hpp"
#include "text/plain_words.hpp"
#include "text/shared_words.hpp"
#include "text/words.hpp"

namespace pinna::assembly {
namespace {

// Appends the segment's normalised words, with start times spread evenly over the segment.
void add_plain_words(const Segment& segment, std::vector<Word>& words) {
  const std::vector<std::string> texts = text::plain_words(segment.text);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(texts.size());
    words.push_back({.start = std::lerp(segment.start, segment.end, share), .text = texts[i]});
  }
}

}  // namespace

std::span<const Segment> Assembler::add(std::size_t track, std::int64_t begin, std::int64_t end,
                                        std::vector<Segment> segments,
                                        bool opens_with_common_word) {
  Track& own = tracks_.at(track);
  own.early.emplace(begin, Piece{end, std::move(segments), opens_with_common_word});
  while (auto next = own.early.extract(own.position)) append(own, std::move(next.mapped()));
  return merge(false);
}

void Assembler::append(Track& track, Piece piece) const {
  Segment* before = track.passed.empty() ? nullptr : &track.passed.back();
  if (!track.ready.empty()) before = &track.ready.back();
  if (mends_joins_ && before != nullptr && !piece.segments.empty()) {
    mend_join(*before, piece.segments.front(), piece.opens_with_common_word);
  }
  for (Segment& segment : piece.segments) {
    if (!joins_sentences_ || track.ready.empty() || !join_sentence(track.ready.back(), segment))
      track.ready.push_back(std::move(segment));
  }
  track.position = piece.end;
}

bool Assembler::must_wait(const Track& track) const {
  if (drops_copies_ && tracks_.size() > 1 && audio::seconds(position()) < track.ready.front().end) {
    return true;
  }
  const Segment& last = track.ready.back();
  return track.ready.size() == 1 &&
         audio::seconds(track.position) - last.end <= kLongestPauseInSentence &&
         ((mends_joins_ && ends_in_full_stop(last)) || (joins_sentences_ && is_unfinished(last)));
}

// Whether the track's next segment duplicates another track's. A loudspeaker or noise can hide from
// the router that two channels carry one voice. The text that contains the other is kept, or else
// the more confident one. Two people may say a word or two at once, and one may read back what the
// other says, but not within a second. A segment is also kept if it has a word at a time when the
// other track has none.
bool Assembler::is_duplicate(const Track& track) const {
  constexpr std::size_t kMinSharedWords = 3;
  constexpr double kTimeTolerance = 1;  // In seconds.
  const Segment& own = track.ready.front();
  return std::ranges::any_of(tracks_, [&](const Track& other) {
    if (&other == &track) return false;
    std::vector<Word> beside;
    const auto take = [&](const Segment& each) {
      if (each.start < own.end && each.end > own.start) add_plain_words(each, beside);
    };
    std::ranges::for_each(other.passed, take);
    for (const Segment& each : other.ready) {
      if (each.avg_logprob > own.avg_logprob || each.end - own.end >= kTimeTolerance) take(each);
    }
    if (beside.empty()) return false;
    std::vector<Word> words;
    add_plain_words(own, words);
    const auto is_near = [&](const Word& a, const Word& b) {
      return std::abs(a.start - b.start) < kTimeTolerance;
    };
    const auto is_covered = [&](const Word& word) {
      return std::ranges::any_of(beside, [&](const Word& each) { return is_near(word, each); });
    };
    const std::size_t shared = text::count_shared_words(
        words, beside,
        [&](const Word& a, const Word& b) { return a.text == b.text && is_near(a, b); });
    return shared >= kMinSharedWords && 2 * shared > words.size() &&
           std::ranges::all_of(words, is_covered);
  });
}

std::span<const Segment> Assembler::finish() {
  return merge(true);
}

std::span<const Segment> Assembler::merge(bool finished) {
  const auto next_start = [&](const Track& track) {
    if (!track.ready.empty()) return track.ready.front().start;
    return finished ? std::numeric_limits<double>::infinity() : audio::seconds(track.position);
  };
  const std::size_t known = transcript_.segments.size();
  while (true) {
    Track& track = *std::ranges::min_element(tracks_, {}, next_start);
    auto& ready = track.ready;
    if (ready.empty() || (!finished && must_wait(track))) {
      return std::span(transcript_.segments).subspan(known);
    }
    if (drops_copies_ && is_duplicate(track)) {
      ready.pop_front();
      continue;
    }
    std::erase_if(track.passed,
                  [&](const Segment& each) { return each.end <= ready.front().start; });
    track.passed.push_back(ready.front());
    (transcript_.text += text::separator(transcript_.text, ready.front().text)) +=
        ready.front().text;
    transcript_.segments.push_back(std::move(ready.front()));
    ready.pop_front();
  }
}

std::int64_t Assembler::position() const {
  return std::ranges::min_element(tracks_, {}, &Track::position)->position;
}

}  // namespace pinna::assembly

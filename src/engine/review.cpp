#include "engine/review.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "audio/source.hpp"
#include "base/log.hpp"
#include "engine/planner.hpp"
#include "engine/unheard.hpp"
#include "search/readings.hpp"
#include "text/words.hpp"

namespace pinna::engine {

using search::Interval;
using search::TimedTokens;
using search::Token;

namespace {

constexpr double kShortestHalved = 6;
// It bounds the work on speech that a model cannot make out at all.
constexpr int kMostTries = 16;

std::vector<TimedTokens> moved_into(Interval time, std::vector<TimedTokens> segments) {
  const auto move = [&](double& start, double& end) {
    start = std::min(start + time.start, std::nextafter(time.end, 0));
    end = std::min(end + time.start, time.end);
  };
  for (TimedTokens& segment : segments) {
    move(segment.start, segment.end);
    if (!has_times(segment)) continue;
    for (Token& token : segment.tokens) move(token.time.start, token.time.end);
  }
  return segments;
}

}  // namespace

Review::Review(const Model& model, const Window& whole, search::Hypothesis heard)
    : model_(model),
      whole_(whole),
      heard_(std::move(heard)),
      tries_left_(whole.samples.empty() ? 0 : kMostTries) {
  if (!whole.options.asked->safeguards) return;
  if (tries_left_ > 0 && model.capabilities().mixes_languages) find_doubtful_utterances();
  split_around_gap({0, audio::seconds(std::ssize(whole.samples))});
  if (utterances_.empty()) find_gaps();
  prepare_stretch();
}

std::span<const float> Review::samples_in(Interval time) const {
  const auto sample_at = [&](double moment) {
    return std::min<std::size_t>(std::lround(moment * audio::kSampleRate), whole_.samples.size());
  };
  return std::span(whole_.samples).first(sample_at(time.end)).subspan(sample_at(time.start));
}

bool Review::may_hold_speech(Interval time) const {
  return engine::may_hold_speech(samples_in(time), model_.capabilities().windows);
}

void Review::find_doubtful_utterances() {
  utterances_ = utterances_of(whole_.speech, {0, audio::seconds(std::ssize(whole_.samples))});
  std::erase_if(utterances_, [&, is_alone = utterances_.size() == 1](Interval time) {
    return is_alone || !Doubt(whole_.speech, heard_.segments, time).is_high() ||
           !may_hold_speech(time);
  });
}

// An alignment spreads too few words over all the speech, so those beside a gap may be misplaced.
// The utterance with the gap, and what lies before and after it, each get a window.
void Review::split_around_gap(Interval time) {
  if (model_.capabilities().decoding != Decoding::attention || tries_left_ < 3) return;
  const std::vector<search::Speech> speech = speech_within(whole_.speech, time);
  const std::vector<Interval> gaps = unheard_speech(speech, heard_.segments);
  const std::vector<Interval> utterances = utterances_of(speech, time);
  if (gaps.empty() || utterances.size() == 1) return;
  const Interval own = std::ranges::max(
      utterances, {}, [&](Interval each) { return overlap(each, gaps[gaps.size() / 2]); });
  for (const Interval part : {Interval{time.start, own.start}, own, Interval{own.end, time.end}}) {
    if (!may_hold_speech(part)) continue;
    --tries_left_;
    utterances_.push_back(part);
  }
}

void Review::take_utterances(Interval time, const Segments& found) {
  const auto errors = [&](const Segments& text) { return Doubt(whole_.speech, text, time).errors; };
  if (!found.empty() &&
      (!model_.capabilities().mixes_languages || errors(found) < errors(heard_.segments))) {
    replace(time, found);
  }
  split_around_gap(time);
  if (utterances_.empty()) find_gaps();
}

// To hear the whole window again would give the same.
void Review::find_gaps() {
  for (const Interval& time : unheard_speech(whole_.speech, heard_.segments)) {
    heard_.segments.empty() && whole_.options.prompt.empty() ? halve(time) : retry(time);
  }
}

void Review::retry(Interval time) {
  const bool can = tries_left_ > 0 && may_hold_speech(time);
  tries_left_ -= can ? 1 : 0;
  (can ? gaps_ : heard_.unheard).push_back(time);
}

void Review::halve(Interval time) {
  if (time.end - time.start < kShortestHalved || tries_left_ < 2) {
    return heard_.unheard.push_back(time);
  }
  const double middle = place_to_halve(whole_.speech, time);
  for (const Interval half : {Interval{time.start, middle}, Interval{middle, time.end}}) {
    if (!unheard_speech(speech_within(whole_.speech, half), {}).empty()) retry(half);
  }
}

void Review::take(const search::Hypothesis& heard) {
  const bool is_utterance = !utterances_.empty();
  std::vector<Interval>& waiting = is_utterance ? utterances_ : gaps_;
  const Interval time = waiting.back();
  waiting.pop_back();
  const Segments found = moved_into(time, heard.segments);
  is_utterance ? take_utterances(time, found) : fill_gap(time, found);
  prepare_stretch();
}

void Review::fill_gap(Interval time, const Segments& found) {
  if (found.empty()) return halve(time);
  for (const Interval& rest : unheard_speech(speech_within(whole_.speech, time), found)) {
    retry({std::max(rest.start, time.start), std::min(rest.end, time.end)});
  }
  const double middle = std::midpoint(found.front().start, found.back().end);
  replace({middle, middle}, found);
}

void Review::replace(Interval time, const Segments& found) {
  const auto replace_in = [&](Segments& segments) {
    const auto start = break_at(segments, time.start);
    const std::ptrdiff_t first = start - segments.begin();
    const auto end = break_at(segments, time.end);
    segments.insert(segments.erase(segments.begin() + first, end), found.begin(), found.end());
    if (!whole_.options.asked->timestamps) search::join_segments(segments);
  };
  replace_in(heard_.segments);
  for (search::Reading& reading : heard_.readings) replace_in(reading.segments);
  search::spell_readings(heard_, [&](std::int32_t token) { return model_.spelling(token); });
  search::rank_readings(heard_, whole_.options.lm.weights);
}

// Gives the first segment from `time` on, after breaking the one around it before a word.
Review::Segments::iterator Review::break_at(Segments& segments, double time) const {
  const auto place =
      std::ranges::find_if(segments, [&](const TimedTokens& each) { return each.end > time; });
  if (place == segments.end() || place->start >= time) return place;
  std::vector<Token>& tokens = place->tokens;
  const auto later = std::ranges::find_if(tokens, [&](const Token& token) {
    return token.time.end > time && text::starts_word(model_.spelling(token.id));
  });
  if (later == tokens.begin()) return place;
  if (later == tokens.end()) return place + 1;
  TimedTokens rest{std::max(later->time.start, time), place->end, {later, tokens.end()}};
  tokens.erase(later, tokens.end());
  place->end = std::min(tokens.back().time.end, time);
  return segments.insert(place + 1, std::move(rest));
}

// A prompt may be what made the model pass over the speech.
void Review::prepare_stretch() {
  if (finished()) return;
  const Interval time = (utterances_.empty() ? gaps_ : utterances_).back();
  log(LogLevel::debug, "a window ", utterances_.empty() ? "has no words" : "is in doubt", " from ",
      time.start, " to ", time.end, " s; transcribing that again");
  const std::span<const float> samples = samples_in(time);
  stretch_ = {{samples.begin(), samples.end()},
              speech_within(whole_.speech, time, -time.start),
              whole_.options};
  search::WindowOptions& options = stretch_.options;
  if (utterances_.empty()) options.prompt.clear();
  if (options.listens_for_language()) {
    options.language = heard_.language;
    options.detect_language = false;
    options.following = search::Following::surely;
  }
}

}  // namespace pinna::engine

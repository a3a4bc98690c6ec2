#include "safeguards/review.hpp"

#include <algorithm>
#include <cmath>

#include "audio/source.hpp"
#include "base/log.hpp"
#include "safeguards/invented.hpp"
#include "safeguards/missed_speech.hpp"
#include "search/hypotheses.hpp"
#include "text/plain_words.hpp"
#include "vad/silero.hpp"
#include "windowing/level.hpp"
#include "windowing/pauses.hpp"

namespace pinna::safeguards {

using search::Interval;
using search::TimedTokens;
using search::WindowResult;

namespace {

// Limits on the work spent on unintelligible speech: the seconds below which a stretch without
// words is not split, and the maximum number of retried stretches for one window.
constexpr double kShortestWordless = 6;
constexpr std::size_t kMaxRetries = 16;

double length_of(Interval time) {
  return time.end - time.start;
}

void move_into(Interval time, std::vector<TimedTokens>& segments) {
  const auto move = [&](double& start, double& end) {
    start = std::min(start + time.start, std::nextafter(time.end, 0));
    end = std::min(end + time.start, time.end);
  };
  for (TimedTokens& segment : segments) {
    move(segment.start, segment.end);
    if (!has_times(segment)) continue;
    for (search::Token& token : segment.tokens) move(token.time.start, token.time.end);
  }
}

std::vector<Interval> gaps_in(Interval time, std::span<const search::Speech> speech,
                              const WindowResult& result) {
  std::vector<Interval> gaps = missed_speech(speech, result.segments);
  for (Interval& gap : gaps) gap = {std::max(gap.start, time.start), std::min(gap.end, time.end)};
  return gaps;
}

// Marks as clear all speech that the VAD found without its second opinion.
std::vector<search::Speech> marked_clear(std::vector<search::Speech> speech) {
  for (search::Speech& run : speech) run.probability = run.is_doubtful ? 0 : 1;
  return speech;
}

// Concatenates the parts' hypotheses by rank: all the best, then all the second best, and so on.
std::vector<search::Hypothesis> joined_hypotheses(std::span<const WindowResult> texts) {
  std::vector<search::Hypothesis> joined;
  for (const WindowResult& text : texts)
    joined.resize(std::max(joined.size(), text.hypotheses.size()));
  for (std::size_t rank = 0; rank < joined.size(); ++rank) {
    for (const WindowResult& text : texts) {
      if (text.hypotheses.empty()) continue;
      const search::Hypothesis& part = text.hypotheses[std::min(rank, text.hypotheses.size() - 1)];
      std::ranges::copy(part.segments, std::back_inserter(joined[rank].segments));
      joined[rank].acoustic += part.acoustic;
      joined[rank].language += part.language;
    }
  }
  return joined;
}

}  // namespace

Review::Review(const inference::Model& model, const inference::Window& whole, WindowResult result)
    : spelling_([&model](std::int32_t token) { return model.spelling(token); }),
      whole_(whole),
      tries_left_(whole.samples.empty() ? 0 : kMaxRetries) {
  if (!whole.options.asked->safeguards || whole.speech.empty()) {
    result_ = std::move(result);
    drop_doubtful(whole.speech, result_);
    return;
  }
  const double end = std::max(audio::seconds(std::ssize(whole.samples)), whole.speech.back().end);
  examine({{0, end}, !whole.options.prompt.empty()}, std::move(result));
}

std::span<const float> Review::samples_in(Interval time) const {
  const auto sample_at = [&](double moment) {
    return std::min<std::size_t>(std::lround(moment * audio::kSampleRate), whole_.samples.size());
  };
  return std::span(whole_.samples).first(sample_at(time.end)).subspan(sample_at(time.start));
}

void Review::take(WindowResult result) {
  const Part part = retries_.back().parts[retries_.back().texts.size()];
  move_into(part.time, result.segments);
  for (search::Hypothesis& hypothesis : result.hypotheses)
    move_into(part.time, hypothesis.segments);
  examine(part, std::move(result));
}

void Review::examine(const Part& part, WindowResult result) {
  const std::vector<search::Speech> speech = speech_within(whole_.speech, part.time);
  const std::vector<search::Speech> owed = drop_hallucinations(speech, spelling_, result);
  result.missed = gaps_in(part.time, speech, result);
  std::vector<Part> parts = parts_of(part, result);
  result.missed = gaps_in(part.time, owed, result);
  if (!parts.empty()) {
    tries_left_ -= parts.size();
    retries_.push_back({std::move(result), std::move(parts)});
    return prepare_stretch();
  }
  for (; !retries_.empty(); retries_.pop_back()) {
    Retry& retry = retries_.back();
    retry.texts.push_back(std::move(result));
    if (retry.texts.size() < retry.parts.size()) return prepare_stretch();
    result = better_text(std::move(retry));
  }
  result_ = std::move(result);
  search::spell_hypotheses(result_, spelling_);
}

// The parts to retry. The prompt may have made the model skip speech, so the part with the gap is
// retried without it.
std::vector<Review::Part> Review::parts_of(const Part& part, const WindowResult& result) const {
  std::vector<Interval> gaps = result.missed;
  // Next to recognised words, unclear speech may be whispered, and is worth one retry.
  if (gaps.empty() && retries_.empty() && !result.segments.empty()) {
    gaps = gaps_in(part.time, marked_clear(whole_.speech), result);
  }
  if (gaps.empty() || tries_left_ < 2) return {};
  const Interval gap = std::ranges::max(gaps, {}, length_of);
  const bool is_short = result.segments.empty() && length_of(part.time) < kShortestWordless;
  const auto cut = is_short ? std::nullopt : pause_near(gap, part.time);
  if (!cut) return part.has_prompt ? std::vector{Part{part.time, false}} : std::vector<Part>();
  const auto side = [&](Interval time) {
    return Part{time, part.has_prompt && overlap(time, gap) < length_of(gap) / 2};
  };
  return {side({part.time.start, *cut}), side({*cut, part.time.end})};
}

// Finds the best pause near `gap` that leaves some speech on both sides.
std::optional<double> Review::pause_near(Interval gap, Interval time) const {
  constexpr double kCostOfSecond = 0.1;  // Per second of distance from the gap.
  constexpr double kFrame = audio::seconds(vad::kFrameSamples);
  std::vector<windowing::Activity> frames;
  std::vector<double> speech_before{0};
  for (auto rest = samples_in(time); rest.size() >= vad::kFrameSamples;
       rest = rest.subspan(vad::kFrameSamples)) {
    const double start = time.start + (kFrame * static_cast<double>(frames.size()));
    double speech = 0;
    for (const Interval& run : whole_.speech) speech += overlap(run, {start, start + kFrame});
    frames.emplace_back(rest.first(vad::kFrameSamples), speech / kFrame);
    speech_before.push_back(speech_before.back() + speech);
  }
  std::optional<double> best;
  double lowest = HUGE_VAL;
  for (std::size_t frame = 0; const double activity : windowing::cut_costs(frames)) {
    const double cut = time.start + (kFrame * static_cast<double>(frame));
    const double before = speech_before[frame++];
    const double cost =
        activity + (kCostOfSecond * std::abs(cut - std::clamp(cut, gap.start, gap.end)));
    if (std::min(before, speech_before.back() - before) < search::kShortestSpeech) continue;
    if (cost < lowest) std::tie(best, lowest) = std::pair(cut, cost);
  }
  return best;
}

WindowResult Review::better_text(Retry retry) const {
  const auto count_words = [&](const WindowResult& result) {
    return text::plain_words(search::spell(result.segments, spelling_)).size();
  };
  WindowResult joined = retry.old;
  joined.segments.clear();
  joined.missed.clear();
  for (const WindowResult& text : retry.texts) {
    std::ranges::copy(text.segments, std::back_inserter(joined.segments));
    std::ranges::copy(text.missed, std::back_inserter(joined.missed));
  }
  if (count_words(joined) <= count_words(retry.old)) return std::move(retry.old);
  joined.hypotheses = joined_hypotheses(retry.texts);
  search::spell_hypotheses(joined, spelling_);
  search::rank_hypotheses(joined, whole_.options.lm.weights);
  if (!whole_.options.asked->timestamps) search::join_segments(joined.segments);
  return joined;
}

void Review::prepare_stretch() {
  const Retry& retry = retries_.back();
  const auto [time, has_prompt] = retry.parts[retry.texts.size()];
  log(LogLevel::debug, "a window has speech without words; transcribing it again from ", time.start,
      " to ", time.end, " s");
  const std::span<const float> samples = samples_in(time);
  stretch_ = {{samples.begin(), samples.end()},
              speech_within(whole_.speech, time, -time.start),
              whole_.options};
  windowing::level(stretch_.samples);
  search::WindowOptions& options = stretch_.options;
  if (!has_prompt) options.prompt.clear();
  if (options.may_detect_language()) {
    options.language = retries_.front().old.language;
    options.detect_language = false;
    options.following = search::Following::surely;
  }
}

}  // namespace pinna::safeguards

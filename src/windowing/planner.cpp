#include "windowing/planner.hpp"

#include <algorithm>
#include <limits>

#include "audio/source.hpp"
#include "vad/silero.hpp"
#include "windowing/pauses.hpp"

namespace pinna::windowing {
namespace {

// The cost added to the earliest allowed cut. It falls to 0 for a cut that fills the window.
constexpr double kUnusedCapacityCost = 0.12;
// The last window is left at least this long, rather than a scrap without context.
constexpr std::size_t kMinRemainder = std::size_t{2} * audio::kSampleRate;
// After a silence this long, buffered speech is emitted without waiting for a fuller window.
constexpr std::int64_t kLongestWait = std::int64_t{30} * audio::kSampleRate;

// Returns the number of frames before the cheapest cut, between 60% of `most` and `most`.
std::size_t cheapest_cut(const std::deque<Frame>& frames, std::size_t most) {
  std::vector<Activity> activities;
  activities.reserve(frames.size());
  for (const Frame& frame : frames) activities.emplace_back(frame.samples, frame.probability);
  const std::vector<double> costs = cut_costs(activities);
  const std::size_t least = std::max<std::size_t>(most * 3 / 5, 1);
  std::size_t best = most;
  double lowest = std::numeric_limits<double>::infinity();
  for (std::size_t cut = most; cut >= least; --cut) {
    double cost = kUnusedCapacityCost * static_cast<double>(most - cut) /
                  static_cast<double>(most - least + 1);
    // Where the frames are not contiguous, a long pause was removed, and cutting adds no cost.
    if (frames[cut - 1].end() == frames[cut].begin) cost += costs[cut];
    if (cost < lowest) {
      lowest = cost;
      best = cut;
    }
  }
  return best;
}

}  // namespace

std::optional<Excerpt> Planner::push(Frame frame) {
  read_ = frame.end();
  if (frame.kept) {
    held_ += frame.samples.size();
    frames_.push_back(std::move(frame));
  }
  const std::int64_t silence = read_ - (frames_.empty() ? planned_ : frames_.back().end());
  if (held_ >= longest_ + kMinRemainder || silence >= kLongestWait) return cut();
  return std::nullopt;
}

std::optional<Excerpt> Planner::finish() {
  return planned_ < read_ ? std::optional(cut()) : std::nullopt;
}

std::optional<Excerpt> Planner::pass_silence() {
  return frames_.empty() ? finish() : std::nullopt;
}

Excerpt Planner::cut() {
  if (held_ <= longest_) return take(frames_.size());
  const std::size_t most = std::min(longest_, held_ - std::min(kMinRemainder, longest_ / 2));
  return take(cheapest_cut(frames_, std::max<std::size_t>(most / vad::kFrameSamples, 1)));
}

Excerpt Planner::take(std::size_t count) {
  Excerpt excerpt{.begin = planned_};
  auto& samples = excerpt.window.samples;
  auto& speech = excerpt.window.speech;
  samples.reserve(count * vad::kFrameSamples);
  for (int run = 0; count > 0; --count, frames_.pop_front()) {
    const Frame& frame = frames_.front();
    auto& spans = excerpt.spans;
    if (spans.empty() || spans.back().begin + spans.back().length != frame.begin) {
      spans.push_back({frame.begin, 0});
    }
    spans.back().length += std::ssize(frame.samples);
    run = frame.speech ? run + 1 : 0;
    if (run == 1) speech.emplace_back().start = audio::seconds(std::ssize(samples));
    samples.insert(samples.end(), frame.samples.begin(), frame.samples.end());
    if (frame.speech) {
      speech.back().is_doubtful = frame.is_doubtful;
      speech.back().end = audio::seconds(std::ssize(samples));
      speech.back().probability += (frame.probability - speech.back().probability) / run;
    }
  }
  held_ -= samples.size();
  planned_ = excerpt.end = frames_.empty() ? read_ : frames_.front().begin;
  return excerpt;
}

bool may_hold_speech(std::span<const float> samples, const inference::WindowLimits& limits) {
  constexpr float kDither = 4.0F / 32768;
  if (samples.empty() || samples.size() < limits.shortest) return false;
  float lowest = samples.front();
  float highest = lowest;
  return std::ranges::any_of(samples, [&](float sample) {
    lowest = std::min(lowest, sample);
    highest = std::max(highest, sample);
    return highest - lowest > kDither;
  });
}

}  // namespace pinna::windowing

#include "audio/clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "audio/backend.hpp"

namespace pinna::audio {
namespace {

// Seconds of tolerated error: more than timestamp rounding, and less than one VoIP packet.
constexpr double kSlack = 0.015;
// An error is accepted as real once it has not shrunk for `kPatience` times its size, or for
// `kLongestWait` seconds. A lost packet therefore barely delays a pipe.
constexpr double kPatience = 10;
constexpr double kLongestWait = 3;
// The maximum clock drift, in seconds per second. An error that shrinks faster is delayed packets
// catching up.
constexpr double kMaxDrift = 0.04;

// Bounds on the held samples. Each frame counts as at least the minimum, which also bounds the
// number of frames.
constexpr std::size_t kMaxHeldSamples = std::size_t{1} << 23U;
constexpr std::size_t kMinFrameSamples = std::size_t{1} << 11U;

// Shortens a frame by up to `seconds` by speeding it up slightly, since cutting samples out would
// click. Returns the seconds removed.
double speed_up(Frame& frame, double seconds) {
  const auto channels = static_cast<std::size_t>(frame.channels);
  const std::size_t before = frame.samples.size() / channels;
  const auto saved =
      static_cast<std::size_t>(std::min(seconds, kMaxDrift * frame.duration()) * frame.rate);
  if (saved == 0) return 0;
  const std::size_t after = before - saved;
  for (std::size_t i = 0; i < after; ++i) {
    const std::size_t from = i * before / after;
    const float share = static_cast<float>(i * before % after) / static_cast<float>(after);
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const float* sample = &frame.samples[(from * channels) + channel];
      frame.samples[(i * channels) + channel] = std::lerp(*sample, sample[channels], share);
    }
  }
  frame.samples.resize(after * channels);
  return static_cast<double>(saved) / frame.rate;
}

}  // namespace

void Clock::push(Frame frame) {
  const bool is_paced = frame.timestamp && paced_from_ && *frame.timestamp >= *paced_from_;
  if (frame.timestamp) paced_from_ = *frame.timestamp + (frame.duration() / 2);
  held_.push_back({std::move(frame), is_paced});
}

std::optional<Frame> Clock::pop() {
  if (held_.empty() || (settled_ == 0 && !settle())) return std::nullopt;
  auto [frame, is_paced] = std::move(held_.front());
  held_.pop_front();
  --settled_;
  if (due_) *due_ += frame.pause + frame.duration();
  has_run_ |= is_paced;
  // Timestamps that do not advance are not worth syncing to.
  if (is_paced && surplus_ > 0) surplus_ -= speed_up(frame, surplus_);
  return std::move(frame);
}

// Decides the timing of the oldest held frames. Returns false if that needs more frames.
bool Clock::settle() {
  const auto is_sure = [&] {
    const double size = std::abs(search_.error);
    return search_.count > 0 &&
           (size <= kSlack || search_.waited >= std::min(kPatience * size, kLongestWait));
  };
  while (!is_sure() && search_.count < held_.size()) compare(held_[search_.count].frame);
  if (!is_sure() && !is_finished_ && search_.values < kMaxHeldSamples) return false;
  // The wait may end early within a burst, whose late timestamps are not a dropout.
  const bool is_catching_up = !is_sure() && search_.waited < search_.first_error - search_.error;
  if (std::abs(search_.error) > kSlack && !is_catching_up) correct_error(search_.error);
  settled_ = is_catching_up ? search_.count : search_.best + 1;
  search_ = {};
  return true;
}

void Clock::compare(const Frame& frame) {
  search_.seconds += frame.pause;
  search_.waited += frame.pause + frame.duration();
  if (frame.timestamp) {
    if (!due_) due_ = *frame.timestamp - search_.seconds;
    const double error = *frame.timestamp - *due_ - search_.seconds;
    if (search_.count == 0) search_.first_error = error;
    const double to_beat = std::abs(search_.error) - kSlack - (kMaxDrift * search_.waited);
    if (search_.count == 0 || std::abs(error) <= std::max(kSlack, to_beat)) {
      search_.best = search_.count;
      search_.error = error;
      search_.waited = 0;
    }
  }
  ++search_.count;
  search_.values += std::max(frame.samples.size(), kMinFrameSamples);
  search_.seconds += frame.duration();
}

// Late timestamps leave a hole. Early ones come from a fast sample clock, or from a capture that
// starts within a burst. A large jump either way is a clock reset.
void Clock::correct_error(double error) {
  Frame& first = held_.front().frame;
  due_ = due_.value_or(0) + error;
  if (error < (has_run_ ? -kLengthTolerance : 0) || error > first.max_hole) return;
  first.hole = std::max(0.0, error - surplus_);
  surplus_ = std::max(0.0, surplus_ - error);
}

}  // namespace pinna::audio

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "audio/backend.hpp"
#include "audio/downmix.hpp"

namespace pinna::audio {

/// Samples from memory are split in blocks of this many frames.
inline constexpr std::size_t kBlockFrames = 8192;

/// Turns blocks of interleaved samples, whose layout may change, into the chosen tracks: finite,
/// mono and at 16 kHz. The first block fixes the number of tracks, and channels that appear later
/// are mixed into those tracks.
class TrackSplitter {
 public:
  /// `name` is the recording's, for messages.
  TrackSplitter(std::string name, Choice choice)
      : name_(std::move(name)), choice_(std::move(choice)) {}

  void push(std::span<const float> interleaved, int rate, int channels, Tracks& out);
  void flush(Tracks& out);

  [[nodiscard]] double seconds_in() const { return seconds_; }
  [[nodiscard]] ReadReport report() const;

 private:
  void start(int channels);
  void keep_first_layout();
  void separate(std::span<const float> interleaved, int channels);

  std::string name_;
  Choice choice_;
  int rate_ = kSampleRate;
  int first_channels_ = 0;
  bool layout_changed_ = false;
  double seconds_ = 0;
  std::vector<std::unique_ptr<Resampler>> resamplers_;  // One per track; null at 16 kHz.
  Tracks channels_;
  Downmix downmix_;
  std::int64_t non_finite_ = 0;
};

}  // namespace pinna::audio

#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "audio/source.hpp"
#include "engine/stage_clock.hpp"
#include "vad/channel_router.hpp"
#include "windowing/track_detector.hpp"

namespace pinna::engine {

/// One stream of a recording's audio that is cut into windows. Diarization has lanes of its own, so
/// that its windows are the same for every speech model.
struct Lane {
  std::size_t track = 0;
  std::optional<double> vad_threshold;
  bool is_for_speakers = false;
};

struct ScanOptions {
  bool split_channels = false;
  /// Each is set if there are such lanes. Only its threshold counts.
  std::optional<Lane> transcription = {};
  std::optional<Lane> diarization = {};
};

/// The same block of each lane. The lanes advance together, so that the order of their windows
/// depends neither on the sizes of the reads nor on any helper.
using Blocks = std::vector<windowing::DetectedBlock>;

/// Decodes a recording, routes its channels and detects its speech.
class Scanner {
 public:
  /// Where a scanner starts that has skipped into its recording.
  struct Start {
    std::int64_t block;
    std::size_t unwanted_samples;  ///< What the source gives before that block.
  };

  /// With `helpers`, the blocks lag by a few seconds, so that those threads can work in parallel.
  Scanner(std::unique_ptr<audio::Source> source, const ScanOptions& options, StageClock& clock,
          TaskPool* helpers, Start start = {});

  /// Appends the next blocks, possibly none.
  audio::Flow read(std::deque<Blocks>& out);

  [[nodiscard]] const audio::Source& source() const { return *source_; }
  /// A source may not know this until it has read its first samples.
  [[nodiscard]] std::size_t tracks() const { return decoded_.size(); }
  /// Empty until the tracks are known.
  [[nodiscard]] const std::vector<Lane>& lanes() const { return lanes_; }

 private:
  audio::Flow decode();
  void start_lanes();
  void push_block(std::size_t size);

  std::unique_ptr<audio::Source> source_;
  ScanOptions options_;
  StageClock& clock_;
  TaskPool* helpers_;
  Start start_;
  audio::Tracks decoded_;
  std::optional<vad::ChannelRouter> router_;
  audio::Tracks routed_;
  std::vector<Lane> lanes_;
  std::deque<windowing::TrackDetector> detectors_;  // One for each lane.
  std::size_t waiting_ = 0;                         // Blocks in each detector.
};

}  // namespace pinna::engine

#pragma once

#include <deque>
#include <memory>
#include <variant>

#include "audio/source.hpp"
#include "encoded/encoded_file.hpp"
#include "engine/sections.hpp"
#include "engine/work_queue.hpp"
#include "windowing/track_cutter.hpp"

namespace pinna::engine {

/// What a recording is read from.
using Input = std::variant<audio::Opener, std::shared_ptr<const encoded::EncodedFile>>;

/// Reads one recording into the queue: decodes audio, detects speech and plans windows. Only the
/// reader that holds the recording's time slice may use it.
class Intake {
 public:
  Intake(std::shared_ptr<Recording> recording, Input input, inference::WindowLimits limits,
         WorkQueue& queue, ReadingHelp help)
      : recording_(std::move(recording)),
        input_(std::move(input)),
        limits_(limits),
        queue_(queue),
        help_(std::move(help)) {}

  /// `recording` and `job` may be called from any thread.
  [[nodiscard]] const std::shared_ptr<Recording>& recording() const { return recording_; }
  [[nodiscard]] JobState& job() const { return recording_->job(); }

  /// Reads until a window is planned, or for two windows' length of audio. An error fails the job.
  audio::Flow read_time_slice(std::uint64_t order);

 private:
  struct LaneCutter {
    Lane lane;
    windowing::TrackCutter cutter;
  };

  audio::Flow read_samples(const audio::Opener& open);
  audio::Flow read_stored(const encoded::EncodedFile& file);
  void announce(std::optional<double> seconds, std::size_t tracks);
  [[nodiscard]] ScanOptions scan_options() const;
  void add_cutters();
  void cut(const std::function<std::vector<windowing::Excerpt>(std::size_t lane)>& step);
  void enqueue(windowing::Excerpt excerpt);
  void enqueue_for_speakers(windowing::Excerpt excerpt);

  std::shared_ptr<Recording> recording_;
  Input input_;
  inference::WindowLimits limits_;
  WorkQueue& queue_;
  ReadingHelp help_;
  std::uint64_t order_ = 0;
  std::unique_ptr<SectionedScanner> scanner_;
  std::deque<LaneCutter> cutters_;
  std::size_t announced_tracks_ = 0;
  std::int64_t samples_ = 0;
  std::size_t stored_ = 0;
  std::size_t excerpts_ = 0;
  std::size_t windows_ = 0;
};

}  // namespace pinna::engine

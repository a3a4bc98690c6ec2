#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <span>

#include "base/task_pool.hpp"
#include "search/ctc/beam.hpp"
#include "search/window_options.hpp"

namespace pinna::search {

/// Frames before the audio's own, whose best tokens say something of the whole window.
struct TagFrames {
  std::size_t count = 0;
  std::function<void(std::span<const std::int32_t>, WindowResult&)> read = [](auto&&...) {};
};

/// What the windows of one CTC decoder share. It must outlive them.
struct CtcDecoding {
  /// Beam searches run on up to `threads` threads of their own, beside the encoder.
  CtcDecoding(const Alphabet& tokens, TagFrames tag_frames, int threads);

  const Alphabet& alphabet;
  TagFrames tags;
  std::vector<std::string> folded;
  TaskPool pool;  // Last, so that its threads end first.
};

/// One window's way from emissions to text. Destroying it stops its search.
class CtcWindow {
 public:
  /// How many tokens of each frame it wants to see.
  static std::size_t candidates(const WindowOptions& options);

  CtcWindow(CtcDecoding& decoding, const WindowOptions& options, Emissions emissions);
  ~CtcWindow() { stop_.request_stop(); }
  CtcWindow(const CtcWindow&) = delete;
  CtcWindow& operator=(const CtcWindow&) = delete;

  /// Says whether it has finished.
  [[nodiscard]] bool wait_for(std::chrono::milliseconds patience) const;
  WindowResult take_result();

 private:
  WindowResult result_;
  std::future<std::vector<Hypothesis>> hypotheses_;
  std::stop_source stop_;
};

}  // namespace pinna::search

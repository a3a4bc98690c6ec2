#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <span>

#include "base/task_pool.hpp"
#include "search/ctc/beam.hpp"
#include "search/window_options.hpp"

namespace pinna::search {

/// Frames that precede the audio's frames, and whose best tokens are tags for the whole window.
struct TagFrames {
  std::size_t count = 0;
  std::function<void(std::span<const std::int32_t>, WindowResult&)> read = [](auto&&...) {};
};

/// State shared by the windows of one CTC decoder. It must outlive them.
struct CtcDecoding {
  /// Beam searches run on up to `threads` threads of their own, in parallel with the encoder.
  CtcDecoding(const Alphabet& tokens, TagFrames tag_frames, int threads);

  const Alphabet& alphabet;
  TagFrames tags;
  std::vector<std::string> folded;
  TaskPool pool;  // Last, so that its threads end first.
};

/// Decodes one window's emissions to text. The destructor stops the search.
class CtcWindow {
 public:
  /// How many top tokens per frame the search needs.
  static std::size_t candidates(const WindowOptions& options);

  CtcWindow(CtcDecoding& decoding, const WindowOptions& options, Emissions emissions);
  ~CtcWindow() { stop_.request_stop(); }
  CtcWindow(const CtcWindow&) = delete;
  CtcWindow& operator=(const CtcWindow&) = delete;

  /// Waits up to `patience`, and returns whether the search has finished.
  [[nodiscard]] bool wait_for(std::chrono::milliseconds patience) const;
  WindowResult take_result();

 private:
  WindowResult result_;
  std::future<std::vector<Hypothesis>> hypotheses_;
  std::stop_source stop_;
};

}  // namespace pinna::search

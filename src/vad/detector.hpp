#pragma once

#include <array>
#include <deque>
#include <future>
#include <span>
#include <vector>

#include "base/task_pool.hpp"
#include "vad/silero.hpp"

namespace pinna::vad {

/// Speech must reach the threshold once, and lasts while it stays above this share of it.
inline constexpr double kHold = 0.7;
/// In frames. About 0.1 s: longer than a click, shorter than a "no".
inline constexpr int kShortestRun = 3;

/// Silero behind a gain control, since it misses speech that is very quiet. Helpers work on the
/// blocks that are waiting, while the caller decodes more audio. That changes no result.
class Detector {
 public:
  static constexpr std::size_t kBlockSamples = 32 * kFrameSamples;
  static constexpr std::size_t kMostLead = 6;

  explicit Detector(TaskPool* helpers) : helpers_(helpers) {}

  /// Only the last block may be shorter.
  void push(std::span<const float> block);
  /// How many blocks it pays to leave waiting.
  [[nodiscard]] std::size_t lead() const { return helpers_ != nullptr ? kMostLead : 0; }
  /// The probability of speech in each frame of the oldest block.
  std::vector<float> pop();
  /// The same for the block that was popped last, from a fresh state. The usual state learns to
  /// pass over music, and with it over whispers, repeated words and speech under music.
  [[nodiscard]] std::vector<float> second_opinion() const { return Silero()(popped_.get()); }

 private:
  TaskPool* helpers_;
  float envelope_ = 0;
  std::array<float, kContextSamples> context_{};
  std::deque<std::shared_future<std::vector<float>>>
      features_;  // Whoever waits first does the work.
  std::shared_future<std::vector<float>> popped_;
  Silero silero_;
};

}  // namespace pinna::vad

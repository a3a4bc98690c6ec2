#pragma once

#include <array>
#include <deque>
#include <future>
#include <span>
#include <vector>

#include "base/task_pool.hpp"
#include "vad/silero.hpp"

namespace pinna::vad {

/// Hysteresis: speech must reach the threshold once, and lasts while above this share of it.
inline constexpr double kHysteresis = 0.7;
/// The shortest speech, in frames. About 0.1 s: longer than a click, shorter than a "no".
inline constexpr int kMinSpeechFrames = 3;

/// Silero VAD behind automatic gain control, since Silero misses very quiet speech. Helper threads
/// compute the features of queued blocks while the caller decodes; results do not depend on them.
class Detector {
 public:
  static constexpr std::size_t kBlockSamples = 32 * kFrameSamples;
  /// How many blocks the caller should leave queued to keep the helpers busy.
  static constexpr std::size_t kMaxQueuedBlocks = 6;

  explicit Detector(TaskPool* helpers) : helpers_(helpers) {}

  /// Queues a block of `kBlockSamples` samples. Only the last block may be shorter.
  void push(std::span<const float> block);
  /// The probability of speech in each frame of a block.
  struct Probabilities {
    std::vector<float> running;
    /// From a fresh LSTM state. The running state adapts to ignore music, and then also misses
    /// whispers, repeated words and speech under music.
    std::vector<float> second_opinion;
  };

  /// For the oldest block.
  Probabilities pop();

  /// Starts a fresh LSTM state, which hears the next blocks beside the running one.
  void warm_up_new_state() { states_.emplace_back(); }
  /// Replaces the running state with that one, if there is one.
  void adopt_new_state();

 private:
  TaskPool* helpers_;
  float envelope_ = 0;
  std::array<float, kContextSamples> context_{};
  // Deferred futures: the first thread to wait on one computes it.
  std::deque<std::shared_future<std::vector<float>>> features_;
  Silero silero_;
  std::vector<Silero::State> states_{2};  // The running one, the second opinion's, and any new one.
};

}  // namespace pinna::vad

#pragma once

#include <deque>
#include <optional>
#include <vector>

namespace pinna::audio {

/// A decoded audio frame and its timing. Times are in seconds.
struct Frame {
  std::vector<float> samples;  ///< Interleaved.
  int rate = 0;
  int channels = 0;
  std::optional<double> timestamp = {};
  double pause = 0;                   ///< Known silence before the frame.
  double max_hole = 0;                ///< A larger timestamp jump means a clock reset.
  double tolerated_hole = 0;          ///< A hole up to this long is not reported as a gap.
  std::optional<double> damage = {};  ///< Duration of the bad packets before the frame.
  double hole = 0;                    ///< Extra silence that `Clock` inserts before the frame.

  [[nodiscard]] double duration() const {
    return static_cast<double>(samples.size()) / channels / rate;
  }
};

/// Keeps decoded audio in sync with the container's timestamps. One late timestamp does not prove a
/// dropout, because delayed packets are stamped late until they catch up. So a frame whose
/// timestamp is off waits for later frames, and only the error that they all share is corrected.
/// Other frames pass straight through.
class Clock {
 public:
  /// `start` is the recording's first timestamp, by default that of the first frame.
  explicit Clock(std::optional<double> start = {}) : due_(start) {}

  void push(Frame frame);
  /// Signals the end of the stream.
  void finish() { is_finished_ = true; }
  /// The next frame, or nullopt until its timing is decided.
  std::optional<Frame> pop();

 private:
  struct Held {
    Frame frame;
    bool is_paced;  // Its timestamp advanced normally, unlike those within a burst.
  };

  // The state of the scan that compares the held frames, oldest first, with their timestamps.
  struct Search {
    std::size_t count = 0;
    std::size_t values = 0;
    double seconds = 0;
    double first_error = 0;
    std::size_t best = 0;  // Index of the frame with the smallest timestamp error.
    double error = 0;      // That frame's error in seconds; positive if it is late.
    double waited = 0;     // Seconds of audio since that frame.
  };

  bool settle();
  void compare(const Frame& frame);
  void correct_error(double error);

  std::deque<Held> held_;
  std::size_t settled_ = 0;  // Held frames that are ready for `pop`.
  Search search_;
  std::optional<double> due_;  // Expected start of the first held frame, including its pause.
  std::optional<double> paced_from_;
  double surplus_ = 0;  // Seconds by which the audio has run ahead of the timestamps.
  bool has_run_ = false;
  bool is_finished_ = false;
};

}  // namespace pinna::audio

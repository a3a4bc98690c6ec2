#pragma once

#include <deque>
#include <optional>
#include <vector>

namespace pinna::audio {

/// Decoded sound, with what is known of its time. Times are in seconds.
struct Frame {
  std::vector<float> samples;  ///< Interleaved.
  int rate = 0;
  int channels = 0;
  std::optional<double> stamp = {};
  double pause = 0;                   ///< The silence that is known to lie before it.
  double longest_hole = 0;            ///< A stamp that jumps further is of a clock that was reset.
  double excused = 0;                 ///< A hole up to so long before it is no loss.
  std::optional<double> damage = {};  ///< The length of the bad packets before it.
  double hole = 0;                    ///< The further silence that the `Clock` puts before it.

  [[nodiscard]] double duration() const {
    return static_cast<double>(samples.size()) / channels / rate;
  }
};

/// Keeps frames on their container's clock. One stamp proves nothing: packets that were held up
/// are stamped late too, until they have caught up. So a frame whose stamp is off waits for those
/// after it, and only the error that all of them share is mended. Other frames pass at once.
class Clock {
 public:
  /// `start` is the stamp at which the recording starts, by default the first frame's.
  explicit Clock(std::optional<double> start = {}) : due_(start) {}

  void push(Frame frame);
  /// No more frames will come.
  void finish() { is_finished_ = true; }
  /// The next frame, once its time is settled.
  std::optional<Frame> pop();

 private:
  struct Held {
    Frame frame;
    bool is_paced;  // Its stamp has moved on, unlike those within a burst.
  };

  // Of the held frames, from the first, as far as they have been compared with their stamps.
  struct Search {
    std::size_t count = 0;
    std::size_t values = 0;
    double seconds = 0;
    double first_error = 0;
    std::size_t best = 0;  // The frame whose stamp is off by least.
    double error = 0;      // Positive if that stamp is late.
    double waited = 0;     // The sound since that frame.
  };

  bool settle();
  void compare(const Frame& frame);
  void mend(double error);

  std::deque<Held> held_;
  std::size_t settled_ = 0;  // How many of those may leave.
  Search search_;
  std::optional<double> due_;  // The stamp that the first held frame's pause should have.
  std::optional<double> paced_from_;
  double surplus_ = 0;  // How far the sound has run ahead of the stamps.
  bool has_run_ = false;
  bool is_finished_ = false;
};

}  // namespace pinna::audio

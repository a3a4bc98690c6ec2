#pragma once

#include <optional>

#include "audio/clock.hpp"
#include "audio/read_report.hpp"

namespace pinna::audio {

/// Records which decode errors and timestamp holes have lost audio. All times are seconds of
/// decoded audio.
class DamageLog {
 public:
  /// A hole shorter than `shortest_loss`, with no bad packet beside it, is ignored: it is either
  /// untransmitted silence or too short to hide a word.
  explicit DamageLog(double shortest_loss) : shortest_loss_(shortest_loss) {}

  /// `length` is the packet's approximate duration. `is_audio` is false if it may be padding.
  void bad_packet(double length, bool is_audio);
  /// Call after each decoded frame. Returns the duration of any bad packets before it.
  std::optional<double> end_damage();
  /// Records a frame. `time` is the start of its hole, or of the frame if it has none.
  void frame(double time, const Frame& frame);
  /// Forgets the decode errors that a seek causes.
  void clear() { *this = DamageLog(shortest_loss_); }

  /// Whether there are bad packets since the last frame.
  [[nodiscard]] bool is_in_damage() const { return bad_seconds_.has_value(); }
  /// Whether those packets held audio. A stream that ends in this state is truncated.
  [[nodiscard]] bool is_in_lost_audio() const { return was_audio_; }
  [[nodiscard]] ReadReport report() const;

 private:
  double shortest_loss_;
  std::optional<double> bad_seconds_;
  bool was_audio_ = false;
  std::optional<double> first_damage_;
  std::optional<double> first_hole_;
  ReadReport report_;
};

}  // namespace pinna::audio

#pragma once

#include <optional>

#include "audio/clock.hpp"
#include "audio/read_report.hpp"

namespace pinna::audio {

/// Follows a decoder, and tells which of its faults and which holes in its clock have cost audio.
/// All times are seconds of decoded audio.
class DamageLog {
 public:
  /// A hole shorter than `shortest_loss`, with no damage beside it, is a pause that was not sent,
  /// or too little to hide a word.
  explicit DamageLog(double shortest_loss) : shortest_loss_(shortest_loss) {}

  /// `length` is about that of the packet's audio. `is_audio` is false for what may be padding.
  void bad_packet(double length, bool is_audio);
  /// A frame has been decoded. Gives the length of the bad packets before it, if there were any.
  std::optional<double> end_damage();
  /// A frame's hole, or else the frame, starts at `time`.
  void frame(double time, const Frame& frame);
  /// Forgets the faults that a seek brings.
  void clear() { *this = DamageLog(shortest_loss_); }

  /// Whether there are bad packets since the last frame.
  [[nodiscard]] bool is_in_damage() const { return bad_seconds_.has_value(); }
  /// Whether those held audio, so that a stream which ends with them is cut short.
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

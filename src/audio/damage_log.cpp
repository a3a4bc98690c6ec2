#include "audio/damage_log.hpp"

#include <algorithm>
#include <utility>

#include "audio/backend.hpp"

namespace pinna::audio {

void DamageLog::bad_packet(double length, bool is_audio) {
  bad_seconds_ = bad_seconds_.value_or(0) + length;
  was_audio_ |= is_audio;
}

std::optional<double> DamageLog::end_damage() {
  was_audio_ = false;
  return std::exchange(bad_seconds_, std::nullopt);
}

// A capture may start mid-frame, and audio may start after its video. Neither is a loss.
void DamageLog::frame(double time, const Frame& frame) {
  if (frame.damage && (time > 0 || *frame.damage > kLengthTolerance)) {
    first_damage_ = first_damage_.value_or(time);
    report_.add_gap(time, time + std::max(frame.hole, *frame.damage));
  } else if (time > kLengthTolerance && frame.hole >= shortest_loss_) {
    first_hole_ = first_hole_.value_or(time);
    if (frame.hole > frame.tolerated_hole) report_.add_gap(time, time + frame.hole);
  }
}

ReadReport DamageLog::report() const {
  ReadReport report = report_;
  if (first_damage_) {
    report.warnings.push_back("damaged audio was skipped, first at " + in_seconds(*first_damage_));
  }
  if (first_hole_) {
    report.warnings.push_back("missing audio was taken as silence, first at " +
                              in_seconds(*first_hole_));
  }
  return report;
}

}  // namespace pinna::audio

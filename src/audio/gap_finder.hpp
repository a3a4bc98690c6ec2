#pragma once

#include <optional>

namespace pinna::audio {

/// Finds the holes in a stream's timestamps: sound that starts after its video, or packets that
/// were lost. Filling them with silence keeps later words on the recording's clock.
class GapFinder {
 public:
  /// A jump of more than `longest` seconds is taken for a clock that was reset.
  GapFinder(std::optional<double> start, double longest) : expected_(start), longest_(longest) {}

  /// The seconds that are missing before the next frame.
  double before(std::optional<double> time, double duration) {
    const double gap = time && expected_ ? *time - *expected_ : 0;
    if (time) expected_ = time;
    if (expected_) *expected_ += duration;
    return gap > kJitter && gap <= longest_ ? gap : 0;
  }

  /// After a seek.
  void forget() { expected_.reset(); }

 private:
  static constexpr double kJitter = 0.1;

  std::optional<double> expected_;
  double longest_;
};

}  // namespace pinna::audio

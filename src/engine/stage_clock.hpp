#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>

#include "pinna/statistics.hpp"

namespace pinna::engine {

/// Adds up the time that threads spend in each stage.
class StageClock {
 public:
  struct Totals : StageSeconds {
    double speakers = 0;
  };
  using Stage = double Totals::*;

  /// Runs `work`, adds its duration to `stage`, and returns its result.
  template <class Work>
  auto time(Stage stage, const Work& work) {
    const ScopedTimer lap{*this, stage};
    return work();
  }

  /// Moves time that was counted in the wrong stage.
  void shift(Stage from, Stage to, double seconds) {
    const std::scoped_lock lock(mutex_);
    seconds = std::min(seconds, totals_.*from);
    totals_.*from -= seconds;
    totals_.*to += seconds;
  }

  [[nodiscard]] Totals totals() const {
    const std::scoped_lock lock(mutex_);
    return totals_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct ScopedTimer {
    StageClock& clock;
    Stage stage;
    Clock::time_point start = Clock::now();

    ~ScopedTimer() {
      const std::scoped_lock lock(clock.mutex_);
      clock.totals_.*stage += std::chrono::duration<double>(Clock::now() - start).count();
    }
  };

  mutable std::mutex mutex_;
  Totals totals_;
};

}  // namespace pinna::engine

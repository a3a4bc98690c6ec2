#pragma once

#include <array>
#include <map>
#include <mutex>
#include <pinna/statistics.hpp>

namespace server {

/// What became of the audio requests.
class Metrics {
 public:
  void count(int status, double seconds, double audio_seconds);

  /// In Prometheus' text format.
  [[nodiscard]] std::string text(int in_hand, const pinna::Statistics& statistics) const;

 private:
  static constexpr std::array kBounds{0.25, 1.0, 5.0, 30.0, 120.0, 900.0};

  mutable std::mutex mutex_;
  std::map<int, std::size_t> by_status_{{200, 0}};
  std::array<std::size_t, kBounds.size()> within_{};  // These three are of the successful ones.
  double seconds_ = 0;
  double audio_seconds_ = 0;
};

}  // namespace server

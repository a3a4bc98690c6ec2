#pragma once

#include <array>
#include <chrono>
#include <map>
#include <mutex>
#include <pinna/statistics.hpp>

#include "server/http_error.hpp"
#include "server/model_pool.hpp"

namespace server {

struct ModelReport {
  std::string name;
  ModelPool::Status status;
  pinna::Statistics statistics;
};

/// Counts the audio requests and the live sessions by their outcome. Thread-safe.
class Metrics {
 public:
  void count(int status, double seconds, double audio_seconds);

  /// In Prometheus' text format.
  [[nodiscard]] std::string text(int active, std::span<const ModelReport> models) const;

 private:
  static constexpr std::array kBounds{0.25, 1.0, 5.0, 30.0, 120.0, 900.0};

  mutable std::mutex mutex_;
  std::map<int, std::size_t> by_status_{{200, 0}};
  // Only successful requests count in the histogram and the two sums.
  std::array<std::size_t, kBounds.size()> within_{};
  double seconds_ = 0;
  double audio_seconds_ = 0;
};

/// Counts one request when it is destroyed, so that every way of ending is counted once.
class CountedRequest {
 public:
  explicit CountedRequest(Metrics& metrics) : metrics_(metrics) {}
  ~CountedRequest() {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
    metrics_.count(status, taken.count(), audio_seconds);
  }
  CountedRequest(const CountedRequest&) = delete;
  CountedRequest& operator=(const CountedRequest&) = delete;

  int status = HttpError::kClientLeft;
  double audio_seconds = 0;

 private:
  Metrics& metrics_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace server

#pragma once

#include <chrono>
#include <mutex>
#include <pinna/options.hpp>
#include <string>
#include <vector>

#include "console.hpp"
#include "inputs.hpp"

namespace cli {

/// How far a whole run is. The length of an input is unknown until it is opened, so each counts
/// by its size in bytes.
class RunProgress {
 public:
  explicit RunProgress(const std::vector<Input>& inputs);

  void update(std::size_t input, const pinna::Progress& progress);
  void finish(std::size_t input);
  void draw(Console& console);

 private:
  struct Share {
    double bytes = 0;
    double fraction = 0;
    double seconds = 0;
  };

  void set(Share& input, double fraction, double seconds);

  std::mutex mutex_;
  double bytes_ = 0;
  double bytes_done_ = 0;
  double seconds_done_ = 0;
  std::vector<Share> inputs_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// As 1:05 or 2:01:05.
std::string clock_time(double seconds);

pinna::DownloadCallback download_bar(Console& console);

}  // namespace cli

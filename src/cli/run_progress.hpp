#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <pinna/transcriber.hpp>
#include <string>
#include <thread>
#include <vector>

#include "cli/console.hpp"

namespace cli {

/// How far a whole run is, and how long the rest will take.
class RunProgress {
 public:
  /// The work that an input takes, in any unit, if that can be told.
  using Weigh = std::function<std::optional<double>(std::size_t input)>;

  /// Weighing opens every file, so it has a thread of its own, and is done only for a terminal.
  RunProgress(Console& console, std::size_t inputs, Weigh weigh);

  void update(std::size_t input, const pinna::Progress& progress);
  void finish(std::size_t input);
  void draw();

 private:
  struct Share {
    double work = 1;
    double fraction = 0;
    double seconds = 0;
  };

  void weigh_all(const Weigh& weigh, const std::stop_token& stop);
  void set(Share& input, double fraction, double seconds);

  Console& console_;
  std::mutex mutex_;
  std::vector<Share> inputs_;
  bool is_weighed_ = false;
  double work_;
  double work_done_ = 0;
  double seconds_done_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::jthread weigher_;
};

/// As 1:05 or 2:01:05.
std::string clock_time(double seconds);

pinna::DownloadCallback download_bar(Console& console);

/// Shows a progress bar for any download.
pinna::Transcriber load_model(pinna::ModelOptions options, Console& console);

}  // namespace cli

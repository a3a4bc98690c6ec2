#include "run_progress.hpp"

#include <cmath>
#include <filesystem>
#include <iomanip>
#include <sstream>

namespace cli {

std::string clock_time(double seconds) {
  const long whole = std::lround(seconds);
  std::ostringstream text;
  text << std::setfill('0');
  if (whole >= 3600) text << whole / 3600 << ':' << std::setw(2);
  text << whole / 60 % 60 << ':' << std::setw(2) << whole % 60;
  return text.str();
}

RunProgress::RunProgress(const std::vector<Input>& inputs) {
  for (const auto& input : inputs) {
    std::error_code unknown;
    const auto bytes = std::filesystem::file_size(input.name, unknown);
    inputs_.push_back({.bytes = unknown ? 1 : static_cast<double>(bytes) + 1});
    bytes_ += inputs_.back().bytes;
  }
}

void RunProgress::set(Share& input, double fraction, double seconds) {
  bytes_done_ += input.bytes * (fraction - input.fraction);
  seconds_done_ += seconds - input.seconds;
  input.fraction = fraction;
  input.seconds = seconds;
}

void RunProgress::update(std::size_t input, const pinna::Progress& progress) {
  const std::scoped_lock lock(mutex_);
  const double duration = progress.duration.value_or(0);
  set(inputs_[input], duration > 0 ? progress.transcribed / duration : 0, progress.transcribed);
}

void RunProgress::finish(std::size_t input) {
  const std::scoped_lock lock(mutex_);
  set(inputs_[input], 1, inputs_[input].seconds);
}

void RunProgress::draw(Console& console) {
  const std::scoped_lock lock(mutex_);
  const double elapsed =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  std::ostringstream label;
  label << clock_time(seconds_done_) << " of audio";
  if (seconds_done_ > 0) {
    label << "  " << std::fixed << std::setprecision(1) << seconds_done_ / elapsed << "x real time";
    if (bytes_done_ > 0) {
      label << "  " << clock_time(elapsed * (bytes_ - bytes_done_) / bytes_done_) << " left";
    }
  }
  console.draw_bar(bytes_done_ / bytes_, label.str());
}

pinna::DownloadCallback download_bar(Console& console) {
  return [&console](const pinna::DownloadProgress& progress) {
    console.draw_bar(static_cast<double>(progress.received) / static_cast<double>(progress.total),
                     progress.file + "  " + std::to_string(progress.received / 1000000) + " of " +
                         std::to_string(progress.total / 1000000) + " MB");
  };
}

}  // namespace cli

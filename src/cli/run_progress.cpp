#include "cli/run_progress.hpp"

#include <cmath>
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

RunProgress::RunProgress(Console& console, std::size_t inputs, Weigh weigh)
    : console_(console), inputs_(inputs), work_(static_cast<double>(inputs)) {
  if (!console.draws()) return;
  weigher_ = std::jthread(
      [this, each = std::move(weigh)](const std::stop_token& stop) { weigh_all(each, stop); });
}

// An input that cannot be weighed, such as a pipe, counts as the mean of the others.
void RunProgress::weigh_all(const Weigh& weigh, const std::stop_token& stop) {
  std::vector<std::optional<double>> weights(inputs_.size());
  double sum = 0;
  double known = 0;
  for (std::size_t input = 0; input < weights.size(); ++input) {
    if (stop.stop_requested()) return;
    const auto weight = weights[input] = weigh(input);
    sum += weight.value_or(0);
    known += weight ? 1 : 0;
  }
  const std::scoped_lock lock(mutex_);
  is_weighed_ = true;
  if (sum == 0) return;
  work_ = work_done_ = 0;
  for (std::size_t input = 0; input < weights.size(); ++input) {
    Share& share = inputs_[input];
    share.work = weights[input].value_or(sum / known);
    work_ += share.work;
    work_done_ += share.work * share.fraction;
  }
}

void RunProgress::set(Share& input, double fraction, double seconds) {
  work_done_ += input.work * (fraction - input.fraction);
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

void RunProgress::draw() {
  const std::scoped_lock lock(mutex_);
  const double elapsed =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  std::ostringstream label;
  label << clock_time(seconds_done_) << " of audio";
  if (seconds_done_ > 0) {
    label << "  " << std::fixed << std::setprecision(1) << seconds_done_ / elapsed << "x real time";
    if (is_weighed_ && work_done_ > 0) {
      label << "  " << clock_time(elapsed * (work_ - work_done_) / work_done_) << " left";
    }
  }
  console_.draw_bar(work_done_ / work_, label.str());
}

pinna::DownloadCallback download_bar(Console& console) {
  return [&console](const pinna::DownloadProgress& progress) {
    console.draw_bar(static_cast<double>(progress.received) / static_cast<double>(progress.total),
                     progress.file + "  " + std::to_string(progress.received / 1000000) + " of " +
                         std::to_string(progress.total / 1000000) + " MB");
  };
}

pinna::Transcriber load_model(pinna::ModelOptions options, Console& console) {
  options.on_download = download_bar(console);
  return pinna::Transcriber(options);
}

}  // namespace cli

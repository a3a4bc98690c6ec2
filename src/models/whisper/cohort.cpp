#include "models/whisper/cohort.hpp"

#include <algorithm>
#include <utility>

namespace pinna::whisper {

void Cohort::join(const nn::Context& context, runner::Windows windows, const at::Tensor& states,
                  std::size_t limit) {
  std::vector<Seat> seats;
  for (const auto* window : windows) {
    seats.push_back(rows_.emplace_back(config_, *window, slots_.take()).seat);
  }
  stepper_->seat(context, seats, states, limit);
}

void Cohort::launch(const nn::Context& context) {
  std::vector<SlotFeeds> feeds;
  for (Row& row : rows_) {
    running_.push_back(&row);
    feeds.push_back({row.seat, row.search.feeds()});
  }
  if (!feeds.empty()) stepper_->launch(context, feeds);
  is_running_ = !feeds.empty() || !aligning_.empty();
}

inference::StepReport Cohort::digest(const nn::Context& context) {
  const Stepper::Answers answers = running_.empty() ? Stepper::Answers() : stepper_->wait();
  std::list<Row> done = std::exchange(aligning_, {});
  inference::StepReport report;
  for (std::size_t i = 0; i < running_.size(); ++i) {
    if (running_[i] == nullptr || answers[i].empty()) continue;
    Row& row = *running_[i];
    for (const search::Fork& fork : row.search.advance(answers[i])) {
      stepper_->fork(row.seat.slot, fork);
    }
    if (auto language = row.search.take_sure_language()) {
      report.languages.emplace_back(&row.window, std::move(*language));
    }
    if (!row.search.finished()) continue;
    const bool aligns = row.search.start_aligning(
        std::bind_front(&Stepper::reread, stepper_.get(), std::cref(context), row.seat.slot));
    leave(row.window, aligns && context.is_accelerated() ? aligning_ : done);
  }
  running_.clear();
  is_running_ = false;
  for (Row& row : done) report.finished.emplace_back(&row.window, row.search.take_result());
  return report;
}

void Cohort::drop(const inference::Window* window) {
  leave(*window, aligning_);
  aligning_.remove_if([&](const Row& row) { return &row.window == window; });
}

void Cohort::leave(const inference::Window& window, std::list<Row>& to) {
  const auto row = std::ranges::find(rows_, &window, [](const Row& each) { return &each.window; });
  if (row == rows_.end()) return;
  std::ranges::replace(running_, &*row, nullptr);
  stepper_->vacate(row->seat.slot);
  slots_.give_back(row->seat.slot);
  to.splice(to.end(), rows_, row);
}

}  // namespace pinna::whisper

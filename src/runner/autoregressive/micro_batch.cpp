#include "runner/autoregressive/micro_batch.hpp"

#include <algorithm>
#include <utility>

namespace pinna::runner {

void MicroBatch::join(const nn::Context& context, Windows windows, const Encoded& encoded,
                      std::size_t limit) {
  std::vector<Slot> slots;
  for (const auto* window : windows) {
    slots.push_back({slots_.take(), window->options.beam_size});
    rows_.push_back({*window,
                     std::make_unique<search::AutoregressiveWindow>(
                         model_.rules, window->options, window->samples, window->speech),
                     slots.back()});
  }
  stepper_->assign(context, slots, encoded, limit);
}

void MicroBatch::launch(const nn::Context& context) {
  std::vector<SlotFeeds> feeds;
  for (Row& row : rows_) {
    running_.push_back(&row);
    feeds.push_back({row.slot, row.search->feeds()});
  }
  if (!feeds.empty()) stepper_->launch(context, feeds);
  is_running_ = !feeds.empty() || !aligning_.empty();
}

inference::StepReport MicroBatch::collect(const nn::Context& context) {
  const Stepper::Answers answers = running_.empty() ? Stepper::Answers() : stepper_->wait();
  std::list<Row> done = std::exchange(aligning_, {});
  inference::StepReport report;
  for (std::size_t i = 0; i < running_.size(); ++i) {
    if (running_[i] == nullptr || answers[i].empty()) continue;
    Row& row = *running_[i];
    for (const search::Fork& fork : row.search->advance(answers[i])) {
      stepper_->fork(row.slot.index, fork);
    }
    if (auto language = row.search->take_sure_language()) {
      report.languages.emplace_back(&row.window, std::move(*language));
    }
    if (!row.search->feeds().empty()) continue;
    const bool aligns = row.search->start_aligning(
        std::bind_front(&Stepper::align, stepper_.get(), std::cref(context), row.slot.index));
    leave(row.window, aligns && context.is_accelerated() ? aligning_ : done);
  }
  running_.clear();
  is_running_ = false;
  for (Row& row : done) report.finished.emplace_back(&row.window, row.search->take_result());
  return report;
}

void MicroBatch::drop(const inference::Window* window) {
  leave(*window, aligning_);
  aligning_.remove_if([&](const Row& row) { return &row.window == window; });
}

void MicroBatch::leave(const inference::Window& window, std::list<Row>& to) {
  const auto row = std::ranges::find(rows_, &window, [](const Row& each) { return &each.window; });
  if (row == rows_.end()) return;
  std::ranges::replace(running_, &*row, nullptr);
  stepper_->release(row->slot.index);
  slots_.give_back(row->slot.index);
  to.splice(to.end(), rows_, row);
}

}  // namespace pinna::runner

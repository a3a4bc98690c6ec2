#pragma once

#include <list>
#include <memory>
#include <vector>

#include "runner/autoregressive/slots.hpp"
#include "runner/autoregressive/stepper.hpp"
#include "runner/encoded.hpp"

namespace pinna::runner {

/// Windows that take their steps together, with their searches.
class MicroBatch {
 public:
  MicroBatch(const AutoregressiveModel& model, std::unique_ptr<Stepper> stepper)
      : model_(model), stepper_(std::move(stepper)) {}

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  /// True from `launch` until `collect`. No window may join meanwhile.
  [[nodiscard]] bool is_running() const { return is_running_; }

  /// `limit` is the current maximum number of rows.
  void join(const nn::Context& context, Windows windows, const Encoded& encoded, std::size_t limit);
  void launch(const nn::Context& context);
  /// Waits for the step and advances each search. The windows that finish leave.
  inference::StepReport collect(const nn::Context& context);
  /// Does nothing if the window is not in this micro-batch.
  void drop(const inference::Window* window);

 private:
  struct Row {
    const inference::Window& window;
    std::unique_ptr<search::AutoregressiveWindow> search;
    Slot slot;
  };

  void leave(const inference::Window& window, std::list<Row>& to);

  const AutoregressiveModel& model_;
  std::unique_ptr<Stepper> stepper_;
  SlotPool slots_;
  std::list<Row> rows_;
  std::vector<Row*> running_;  // Null for a row that was dropped after the launch.
  std::list<Row> aligning_;    // Finished rows, whose alignments arrive with the next step.
  bool is_running_ = false;
};

}  // namespace pinna::runner

#pragma once

#include <list>
#include <memory>
#include <vector>

#include "models/whisper/slots.hpp"
#include "models/whisper/stepper.hpp"
#include "runner/encoded.hpp"
#include "search/attention/window.hpp"

namespace pinna::whisper {

/// Windows that take their steps together, with their searches.
class Cohort {
 public:
  Cohort(const Config& config, std::unique_ptr<Stepper> stepper)
      : config_(config), stepper_(std::move(stepper)) {}

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  /// From `launch` until `digest`. No window may join meanwhile.
  [[nodiscard]] bool is_running() const { return is_running_; }

  /// `limit` is the most rows that it may be given for now.
  void join(const nn::Context& context, runner::Windows windows, const at::Tensor& states,
            std::size_t limit);
  void launch(const nn::Context& context);
  /// Waits for the step and advances each search. The windows that finish leave.
  inference::StepReport digest(const nn::Context& context);
  /// If it has that window.
  void drop(const inference::Window* window);

 private:
  struct Row {
    Row(const Config& config, const inference::Window& result, std::size_t slot)
        : window(result),
          search(config.rules, result.options, result.samples, result.speech),
          seat{slot, result.options.beam_size} {}

    const inference::Window& window;
    search::AttentionWindow search;
    Seat seat;
  };

  void leave(const inference::Window& window, std::list<Row>& to);

  const Config& config_;
  std::unique_ptr<Stepper> stepper_;
  Slots slots_;
  std::list<Row> rows_;
  std::vector<Row*> running_;  // Null where one has been dropped since.
  std::list<Row> aligning_;    // They have left, and their alignments arrive with the next step.
  bool is_running_ = false;
};

}  // namespace pinna::whisper

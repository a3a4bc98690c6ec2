#pragma once

#include <memory>

#include "api/backend.hpp"
#include "api/encoded_labels.hpp"
#include "base/process.hpp"
#include "pinna/transcriber.hpp"

namespace pinna::api {

/// The implementation of `Transcriber`. Every job enters the engine through `plan` and `submit`.
class Core {
 public:
  Core(std::unique_ptr<Backend> models, engine::QueueOptions queue);

  /// Validates the options and resolves them for the models. Throws `invalid_argument` for options
  /// that they do not support. The result may be reused for many jobs.
  [[nodiscard]] search::WindowOptions plan(const TranscribeOptions& options) const;
  [[nodiscard]] Job submit(engine::Request request);
  /// Whether `submit` would return without blocking.
  [[nodiscard]] bool has_room() const { return scheduler_.has_room(); }

  /// Runs `command` on every worker once its batch has drained, and rethrows the first failure.
  void with_each_runner(const std::function<void(inference::Runner&)>& command);
  [[nodiscard]] Statistics statistics() const;
  [[nodiscard]] std::size_t replicas() const { return scheduler_.reports().size(); }

  const std::unique_ptr<Backend> backend;
  const EncodedLabels labels;
  const OwningProcess process;

 private:
  engine::Scheduler scheduler_;
};

/// A forked child never destroys the returned core, whose threads exist only in the parent.
std::shared_ptr<Core> make_core(std::unique_ptr<Backend> backend, engine::QueueOptions queue);
engine::QueueOptions queue_options(const ModelOptions& in_effect);

/// Gives the library's other modules access to the private members of the public classes.
struct Access {
  static Transcriber transcriber(std::unique_ptr<Backend> backend, engine::QueueOptions queue) {
    return {std::in_place, make_core(std::move(backend), queue)};
  }
  static Core& core(const Transcriber& transcriber) {
    return own(state_of(transcriber.core_, "Transcriber"));
  }
  static Job job(std::shared_ptr<engine::JobState> state) { return Job(std::move(state)); }
  static engine::JobState& state(const Job& job) { return own(state_of(job.state_, "Job")); }
};

}  // namespace pinna::api

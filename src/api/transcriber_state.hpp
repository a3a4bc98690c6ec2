#pragma once

#include <mutex>

#include "api/encoded_labels.hpp"
#include "api/models.hpp"
#include "api/settings.hpp"
#include "base/error.hpp"
#include "engine/scheduler.hpp"
#include "pinna/transcriber.hpp"

namespace pinna {

// The options are checked before any download, so that a wrong one is refused at once.
struct Transcriber::State {
  explicit State(const ModelOptions& wanted)
      : options(wanted),
        replicas(planned(wanted)),
        models(wanted),
        labels(models.family(), wanted.model),
        scheduler(models, factories(), options.batch_size,
                  {api::staged_bytes(wanted), static_cast<std::size_t>(wanted.interleave)}) {}

  static std::vector<runner::RunnerOptions> planned(const ModelOptions& wanted) {
    auto plan = api::plan_replicas(wanted);
    api::log_options(api::in_effect(wanted, plan));
    return plan;
  }

  void preload(engine::Runner& runner) const {
    try {
      for (const Part part : options.preload) runner.load(part);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory || !runner.place_of(Part::encoder)) throw;
      fail(error.code(), error.what(), "; a staged run holds fewer parts at once");
    }
  }

  [[nodiscard]] std::vector<engine::RunnerFactory> factories() const {
    std::vector<engine::RunnerFactory> all(replicas.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i] = [this, i] {
        auto runner = runner::make_runner(models.family(), replicas[i], models.neural());
        if (!options.staged) preload(*runner);
        return runner;
      };
    }
    return all;
  }

  ModelOptions options;
  std::mutex replicas_mutex;
  std::vector<runner::RunnerOptions> replicas;
  api::Models models;
  api::EncodedLabels labels;
  engine::Scheduler scheduler;
};

}  // namespace pinna

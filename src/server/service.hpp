#pragma once

#include <ctime>

#include "server/admission.hpp"
#include "server/metrics.hpp"
#include "server/model_pool.hpp"
#include "server/server.hpp"
#include "server/task_thread.hpp"

namespace server {

/// What all connections share.
struct Service {
  /// The references must outlive it. Throws `invalid_argument` as `ServedModels` does.
  Service(const Options& server_options, OpenModels opened,
          const pinna::TranscribeOptions& defaults, const std::atomic<bool>& is_draining,
          Log write_log)
      : options(server_options),
        draining(is_draining),
        log(std::move(write_log)),
        models(std::move(opened.transcribers), defaults, log),
        pool(models.all(), std::move(opened.loading), options, log),
        admission(options.max_requests) {}

  [[nodiscard]] std::chrono::seconds idle_timeout() const {
    return std::chrono::seconds(options.idle_timeout);
  }

  const Options& options;
  const std::atomic<bool>& draining;
  const Log log;
  const std::time_t started = std::time(nullptr);
  ServedModels models;
  ModelPool pool;
  Admission admission;
  Metrics metrics;
  TaskThread converter;
};

}  // namespace server

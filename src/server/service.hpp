#pragma once

#include <ctime>

#include "server/admission.hpp"
#include "server/metrics.hpp"
#include "server/server.hpp"
#include "server/task_thread.hpp"

namespace server {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;

/// Tells a connection that its work has news. It is called on the library's threads.
using Wake = std::function<void()>;

/// What all connections share.
struct Service {
  /// The references must outlive it. Throws `invalid_argument` if the model refuses the defaults.
  Service(const Options& server_options, pinna::Transcriber& model,
          const pinna::TranscribeOptions& defaults, const std::atomic<bool>& is_draining,
          Log write_log);

  /// Throws an `HttpError` unless `name` is one of the served model's names, or one of OpenAI's.
  void check_model(std::string_view name) const;
  [[nodiscard]] std::chrono::seconds idle_timeout() const {
    return std::chrono::seconds(options.idle_timeout);
  }

  const Options& options;
  pinna::Transcriber& transcriber;
  const pinna::TranscribeOptions file_defaults;
  const pinna::TranscribeOptions live_defaults;  ///< Without the options that only files take.
  const std::atomic<bool>& draining;
  const Log log;
  const std::string model_name;
  const std::time_t started = std::time(nullptr);
  Admission admission;
  Metrics metrics;
  TaskThread converter;
};

}  // namespace server

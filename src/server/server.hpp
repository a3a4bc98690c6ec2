#pragma once

#include <atomic>
#include <pinna/pinna.hpp>

namespace server {

struct Options {
  std::string host = "127.0.0.1";
  int port = 8000;  ///< With 0, any that is free.
  std::optional<std::string> api_key;
  std::size_t max_upload = 1 << 30;
  double max_audio_seconds = 6 * 3600;
  int max_requests = 64;
  int idle_timeout = 30;    ///< Seconds that a connection may stall.
  double unload_after = 0;  ///< Seconds with no request; 0 is never.
  std::vector<std::string> cors_origins;
  bool logs_requests = false;
  std::optional<int> wyoming_port;
  std::string wyoming_host = "127.0.0.1";
};

/// Takes a line for the log, from any thread.
using Say = std::function<void(std::string_view)>;

/// Speaks OpenAI's audio API until `draining` is set and the requests in hand are answered.
/// `defaults` hold where a request is silent. Before it calls `load`, it throws `io` if it cannot
/// listen, and `invalid_argument` for a key that cannot be used.
void serve(const Options& options, const std::function<pinna::Transcriber()>& load,
           const pinna::TranscribeOptions& defaults, const std::atomic<bool>& draining,
           const Say& say);

}  // namespace server

#pragma once

#include <atomic>
#include <pinna/pinna.hpp>

namespace server {

struct Options {
  std::string host = "127.0.0.1";
  int port = 8000;  ///< 0 takes any free port.
  std::optional<std::string> api_key;
  std::size_t max_upload = 1 << 30;
  double max_audio_seconds = 6 * 3600;
  int max_requests = 64;
  int idle_timeout = 30;    ///< The seconds for which a client may stall.
  double unload_after = 0;  ///< The idle seconds after which a model is unloaded; 0 is never.
  int max_wait = 60;        ///< The seconds for which a request may wait for room for its model.
  std::vector<std::string> cors_origins;
  bool logs_requests = false;
  std::optional<int> wyoming_port;
  std::string wyoming_host = "127.0.0.1";
  pinna::SubtitleOptions subtitles = {};  ///< The defaults of every request.
};

/// Writes a line to the log. It is called from any thread.
using Log = std::function<void(std::string_view)>;

/// How models are brought into memory.
struct ModelLoading {
  using Indices = std::vector<std::size_t>;

  /// Empty for staged models, which load their own parts as they work.
  std::vector<pinna::Part> parts = {pinna::Part::encoder, pinna::Part::decoder};
  /// Whether these models could now work side by side. It is not called if there is only one model.
  std::function<bool(const Indices& loaded, const Indices& unloaded)> has_room = {};
};

struct OpenModels {
  std::vector<pinna::Transcriber> transcribers;  ///< Only the first, the default, is loaded.
  ModelLoading loading = {};
};

/// Serves OpenAI's audio API until `draining` is set and the active requests have been answered.
/// `defaults` apply to whatever a request does not set. Before it calls `open`, it throws `io` if
/// it cannot listen, and `invalid_argument` for an unusable key.
void serve(const Options& options, const std::function<OpenModels()>& open,
           const pinna::TranscribeOptions& defaults, const std::atomic<bool>& draining,
           const Log& log);

}  // namespace server

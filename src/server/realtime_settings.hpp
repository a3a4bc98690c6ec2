#pragma once

#include "server/json.hpp"
#include "server/service.hpp"

namespace server {

/// The `session` object of OpenAI's Realtime API, and the options that follow from it.
struct RealtimeSettings {
  /// The defaults of a new session.
  RealtimeSettings(const Service& service, const std::string& id);

  /// Merges `changes` into the session. Throws an `HttpError`, and is then in no usable state.
  void update(const Json& changes, const Service& service);

  Json session;
  pinna::SampleLayout layout;
  pinna::TranscribeOptions options;
  double pause = 0;
  bool detects_turns = true;
  std::vector<std::string> warnings;  ///< About the last update.
};

}  // namespace server

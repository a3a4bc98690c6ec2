#pragma once

#include "server/json.hpp"
#include "server/service.hpp"

namespace server {

/// The `session` object of OpenAI's Realtime API, and the options that follow from it.
struct RealtimeSettings {
  /// The defaults of a new session.
  RealtimeSettings(Service& service, const std::string& id, const ServedModel& first_model);

  /// Merges `changes` into the session. Throws an `HttpError`, and is then in no usable state.
  void update(const Json& changes, Service& service);

  Json session;
  ServedModel* model = nullptr;
  pinna::SampleLayout layout;
  pinna::TranscribeOptions options;
  double pause = 0;
  bool detects_turns = true;
  std::vector<std::string> warnings;  ///< About the last update.
};

}  // namespace server

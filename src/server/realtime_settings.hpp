#pragma once

#include "server/live_session.hpp"
#include "server/openai_json.hpp"

namespace server {

/// What the `session` object of OpenAI's Realtime API asks for.
struct RealtimeSettings {
  /// Of a new session.
  explicit RealtimeSettings(const LiveService& service);

  /// With the members of `changes` in place of its own. Throws a `Refusal` or a JSON error.
  void update(const Json& changes, const LiveService& service);

  Json session;
  pinna::SampleLayout layout;
  pinna::TranscribeOptions options;
  double pause = 0;
  bool detects_turns = true;
  std::vector<std::string> warnings;
};

}  // namespace server

// Transcripts in the shapes of OpenAI's API.
#pragma once

#include <nlohmann/json.hpp>

#include "server/parameters.hpp"

namespace server {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json);
/// Seconds, rounded.
double to_milliseconds(double seconds);
/// Null for what is not JSON, or is nested too deeply to be copied safely.
Json parse_message(const std::string& text);

/// Adds the event's words to a text that may hold earlier utterances, and gives what it added.
std::string extend(std::string& text, const pinna::LiveEvent& event);

struct Body {
  std::string content;
  const char* type;
};

Body whole_reply(const Wishes& wishes, const pinna::Transcript& transcript);

/// An entry of diarized_json, and also an event of its stream.
Json diarized_segment(std::size_t number, const pinna::Segment& segment);

/// The events of a stream. The first segment has no `previous`.
Json delta_event(const Wishes& wishes, const pinna::Segment* previous,
                 const pinna::Segment& segment);
Json done_event(const Wishes& wishes, const pinna::Transcript& transcript);

}  // namespace server

// Transcripts in the shapes of OpenAI's API.
#pragma once

#include <nlohmann/json.hpp>

#include "server/parameters.hpp"

namespace server {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json);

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

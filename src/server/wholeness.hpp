// How a reply says what its text lacks.
#pragma once

#include "server/openai_json.hpp"

namespace server {

/// The members `complete` and `gaps`, and `warnings` if there are any.
Json wholeness_json(std::span<const pinna::Gap> gaps, std::span<const std::string> warnings);

/// The same as headers, which are all that plain text and subtitles can have. Only the first gaps
/// and warnings are given, since a proxy may take no more than 4 kB.
Fields wholeness_headers(const pinna::Transcript& transcript);

inline constexpr const char* kWholenessHeaders =
    "X-Pinna-Complete, X-Pinna-Gap-Count, X-Pinna-Gaps, X-Pinna-Warning";

}  // namespace server

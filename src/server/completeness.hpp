// How a response says what its text lacks.

#pragma once

#include "server/json.hpp"
#include "server/parameters.hpp"

namespace server {

/// The members `complete` and `gaps`, and `warnings` if there are any.
Json completeness_json(std::span<const pinna::Gap> gaps, std::span<const std::string> warnings);

/// The same facts as headers, since plain text and subtitles have no other place for them. Only the
/// first gaps and warnings are given, since a proxy may take no more than 4 kB.
Fields completeness_headers(const pinna::Transcript& transcript);

inline constexpr const char* kCompletenessHeaders =
    "X-Pinna-Complete, X-Pinna-Gap-Count, X-Pinna-Gaps, X-Pinna-Warning";

}  // namespace server

#pragma once

#include <optional>

#include "base/line_reader.hpp"
#include "pinna/transcript.hpp"

namespace pinna::scoring {

struct RttmTurn {
  std::string recording;
  Turn turn;
};

/// With one form for each accented letter, which macOS writes in two parts.
std::string rttm_name(std::string_view name);

/// Whether the line starts as one of RTTM's records or comments does.
bool starts_as_rttm(std::string_view line);

/// Nothing for a line that bears on no turn. `lines` rejects one that might be misread.
std::optional<RttmTurn> parse_rttm(std::string_view line, const LineReader& lines);

}  // namespace pinna::scoring

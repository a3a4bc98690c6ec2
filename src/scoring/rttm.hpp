#pragma once

#include <optional>

#include "base/line_reader.hpp"
#include "pinna/transcript.hpp"

namespace pinna::scoring {

struct RttmTurn {
  std::string recording;
  Turn turn;
};

/// Normalises a name to NFC, since macOS decomposes the accented letters in file names.
std::string rttm_name(std::string_view name);

/// Whether the line starts like an RTTM record or comment.
bool starts_as_rttm(std::string_view line);

/// Returns nullopt for a blank line, a comment or another known record type. A line that could be
/// misread throws, through `lines.reject`.
std::optional<RttmTurn> parse_rttm(std::string_view line, const LineReader& lines);

}  // namespace pinna::scoring

// Writes and parses the lines of a job's results. Each line ends with its row's key, so a resume
// can usually skip parsing the rest.
#pragma once

#include "pinna/manifest.hpp"
#include "pinna/transcript.hpp"

namespace pinna::corpus {

/// What a transcript was made from.
struct Provenance {
  std::string precision;
  std::string settings_mark;
  std::string audio_mark;
};

std::string result_line(const ManifestRow& row, const Transcript& transcript,
                        const Provenance& provenance);
std::string result_line(const ManifestRow& row, const Error& error);

/// Returns the fields that a line has from its manifest row, or that `row` would give it, as JSON.
std::string row_part(std::string_view line);
std::string row_part(const ManifestRow& row);
/// Returns `line` with its manifest fields replaced by those of `row`.
std::string for_row(std::string_view line, const ManifestRow& row);

bool has_same_outcome(std::string_view line, std::string_view other);

/// Returns a string field of `line`, or "" if it has no such string.
std::string stored_field(std::string_view line, const char* name);

/// Ordered from best to worst.
enum class Outcome : std::uint8_t { complete, incomplete, failed };

struct LineSummary {
  std::uint64_t key = 0;
  Outcome outcome = Outcome::complete;
  std::string settings_mark = {};
};

/// Returns a line's key, outcome and settings fingerprint, or nullopt if it is not a result.
std::optional<LineSummary> read_summary(std::string_view line);

/// Whether `line` could be a result that a kill truncated, or in which a power cut left a run of
/// zeros. `is_last` means that the file ends within the line.
bool is_crash_remnant(std::string_view line, bool is_last);

}  // namespace pinna::corpus

// A line of a job's results. It ends with its row's key, which is all that a resume has to read.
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

/// The part of a line that comes from its row, and what that is for a row.
std::string row_part(std::string_view line);
std::string row_part(const ManifestRow& row);
/// A line's outcome with another row's fields.
std::string for_row(std::string_view line, const ManifestRow& row);

bool has_same_outcome(std::string_view line, std::string_view other);

/// One of a line's own fields that is text, or else empty.
std::string stored_field(std::string_view line, const char* name);

/// The best comes first.
enum class Outcome : std::uint8_t { complete, incomplete, failed };

struct Verdict {
  std::uint64_t key = 0;
  Outcome outcome = Outcome::complete;
  std::string settings_mark = {};
};

/// Nothing for any other line.
std::optional<Verdict> read_verdict(std::string_view line);

/// Whether this can be what a kill has left of a result, or a power cut, after which a stretch may
/// read as zeros. `is_last` says that the file ends within it.
bool is_remnant(std::string_view line, bool is_last);

}  // namespace pinna::corpus

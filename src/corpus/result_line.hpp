// A line of a job's results. It ends with its row's key, which is all that a resume has to read.
#pragma once

#include "pinna/manifest.hpp"
#include "pinna/transcript.hpp"

namespace pinna::corpus {

/// `audio_mark` tells the row's file from another of its name.
std::string result_line(const ManifestRow& row, const Transcript& transcript,
                        const std::string& precision, const std::string& audio_mark);
std::string result_line(const ManifestRow& row, const Error& error);

/// The part of a line that comes from its row, and what that is for a row.
std::string row_part(std::string_view line);
std::string row_part(const ManifestRow& row);
/// A line's outcome with another row's fields.
std::string for_row(std::string_view line, const ManifestRow& row);

struct Verdict {
  std::uint64_t key = 0;
  bool failed = false;
};

/// Nothing for any other line.
std::optional<Verdict> read_verdict(std::string_view line);

/// Whether this can be what a kill has left of a result, or a power cut, after which a stretch may
/// read as zeros. `is_last` says that the file ends within it.
bool is_remnant(std::string_view line, bool is_last);

}  // namespace pinna::corpus

// What the evaluations of words and of speakers share.

#pragma once

#include <span>

#include "base/line_reader.hpp"
#include "formats/json.hpp"
#include "manifest/fields.hpp"
#include "pinna/formats.hpp"

namespace pinna::scoring {

LineReader result_lines(const std::filesystem::path& path);

/// A result as a row to match. A failure has no text.
ManifestRow parse_result(const manifest::Fields& json);

bool is_incomplete(const manifest::Fields& json);

/// The first few, on one line.
std::string some_names(std::span<const std::string> names);
/// A line of a report, unless there are none.
std::string report_incomplete(const std::vector<std::string>& names);

/// Throws `invalid_argument` for a format other than `json` and `jsonl`.
std::string json_report(Format format, const formats::Json& json);

}  // namespace pinna::scoring

// Reading results and writing reports, shared by the WER and the diarization evaluation.

#pragma once

#include <span>

#include "base/line_reader.hpp"
#include "formats/json.hpp"
#include "manifest/fields.hpp"
#include "pinna/formats.hpp"

namespace pinna::scoring {

LineReader result_lines(const std::filesystem::path& path);

/// Converts a result to a row, for matching with the reference. A failed result has no `text`.
ManifestRow parse_result(const manifest::Fields& json);

bool is_incomplete(const manifest::Fields& json);

/// The first few names, joined on one line.
std::string first_few_names(std::span<const std::string> names);
/// The report's line about incomplete results, or an empty string if `names` is empty.
std::string report_incomplete(const std::vector<std::string>& names);

/// Throws `invalid_argument` for a format other than `json` and `jsonl`.
std::string json_report(Format format, const formats::Json& json);

}  // namespace pinna::scoring

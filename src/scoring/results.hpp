// What the evaluations of words and of speakers share.

#pragma once

#include "base/line_reader.hpp"
#include "formats/json.hpp"
#include "manifest/fields.hpp"
#include "pinna/formats.hpp"

namespace pinna::scoring {

LineReader result_lines(const std::filesystem::path& path);

/// A result as a row to match. A failure has no text.
ManifestRow parse_result(const manifest::Fields& json);

/// Throws `invalid_argument` for a format other than `txt`, `json` and `jsonl`.
std::string report_as(Format format, const std::string& text, const formats::Json& json);

}  // namespace pinna::scoring

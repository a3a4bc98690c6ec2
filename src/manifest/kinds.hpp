// The kinds of manifest. Each source reads from `lines`, which must outlive it.
#pragma once

#include "manifest/lines.hpp"

namespace pinna::manifest {

RowSource json_rows(Lines& lines);
RowSource listed_rows(Lines& lines);
/// Empty unless one of the first `within` lines is a header with a column for the audio.
RowSource table_rows(Lines& lines, std::size_t within);
/// Empty unless the first line is one cell, which names a recording.
RowSource column_rows(Lines& lines);

/// A wav.scp alone.
RowSource kaldi_rows(Lines& lines);
/// `lines` are the `segments` of a Kaldi data folder, or else its wav.scp.
RowSource kaldi_folder_rows(Lines& lines);

/// At its end, it adds what it has passed over to `warnings`.
RowSource folder_rows(const std::filesystem::path& folder, std::vector<std::string> extensions,
                      std::vector<std::string>& warnings);

}  // namespace pinna::manifest

// A `RowSource` for each manifest format. A source that takes `lines` must not outlive them.
#pragma once

#include "manifest/lines.hpp"

namespace pinna::manifest {

RowSource json_rows(Lines& lines);
RowSource path_list_rows(Lines& lines);
/// CSV or TSV. Returns an empty source unless one of the first `within` lines is a header that
/// names the audio column.
RowSource table_rows(Lines& lines, std::size_t within);
/// A one-column table with no header. Returns an empty source unless the first line is a single
/// cell that names a recording.
RowSource single_column_rows(Lines& lines);

/// A wav.scp file, without the rest of a Kaldi data folder.
RowSource kaldi_rows(Lines& lines);
/// A Kaldi data folder. `lines` reads its `segments` file if it has one, or else its wav.scp.
RowSource kaldi_folder_rows(Lines& lines);

/// A folder of recordings. After the last row, a summary of skipped files is added to `warnings`.
RowSource folder_rows(const std::filesystem::path& folder, std::vector<std::string> extensions,
                      std::vector<std::string>& warnings);

}  // namespace pinna::manifest

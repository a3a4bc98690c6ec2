// The kinds of manifest. Each source reads from `lines`, which must outlive it.
#pragma once

#include "manifest/lines.hpp"

namespace pinna::manifest {

RowSource json_rows(Lines& lines);
RowSource kaldi_rows(Lines& lines);
RowSource listed_rows(Lines& lines);
/// Empty unless one of the first `within` lines is a header with a column for the audio.
RowSource table_rows(Lines& lines, std::size_t within);
RowSource folder_rows(const std::filesystem::path& folder, std::vector<std::string> extensions);

}  // namespace pinna::manifest

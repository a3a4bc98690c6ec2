#pragma once

#include <pinna/pinna.hpp>

namespace cli {

struct RowSubtitles {
  std::filesystem::path folder;
  pinna::Format format = pinna::Format::srt;
  pinna::SubtitleOptions limits;
  bool overwrites = false;
};

/// Has a corpus job write subtitles for each row. It replaces only files that are as it wrote them.
void write_row_subtitles(const RowSubtitles& subtitles, pinna::BatchOptions& batch);

}  // namespace cli

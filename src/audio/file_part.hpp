#pragma once

#include "audio/source.hpp"

namespace pinna::audio {

/// Tolerance in seconds: manifests may round durations, and clips may be cut with margins.
inline constexpr double kRounding = 1;

/// A time range of a file, in seconds. A duration without an offset is treated as the whole file's,
/// possibly rounded.
struct FilePart {
  std::filesystem::path path;
  std::optional<double> offset = {};
  std::optional<double> duration = {};
  /// A manifest states this range, so whatever the file lacks of it is reported as a gap.
  bool is_promised = false;
  /// The file may already be cut to this range of a longer recording. If so, it is read whole.
  bool may_be_cut = false;
};

/// Whether the file's duration shows that it holds just this part. Throws if it cannot be read.
bool is_already_cut(const FilePart& part, const Choice& choice = {}, const Signals& signals = {});

/// Opens the part as a source whose times are relative to the offset.
Opener part_opener(FilePart part, const Choice& choice = {});

}  // namespace pinna::audio

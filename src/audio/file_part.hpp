#pragma once

#include "audio/source.hpp"

namespace pinna::audio {

/// Manifests may round lengths to whole seconds, and clips may be cut with margins.
inline constexpr double kRounding = 1;

/// In seconds. A duration with no offset is taken for the file's own, which may have been rounded.
struct FilePart {
  std::filesystem::path path;
  std::optional<double> offset = {};
  std::optional<double> duration = {};
  /// A manifest says that all of it is there, so what the file lacks of it is a gap.
  bool is_promised = false;
  /// The file may be only this part of a longer recording, and is then taken whole.
  bool may_be_cut = false;
};

/// Whether the file's length shows that it holds just this part. Throws as reading it does.
bool is_already_cut(const FilePart& part, const Choice& choice = {}, const Signals& signals = {});

/// The source's clock starts at the offset.
Opener part_opener(FilePart part, const Choice& choice = {});

}  // namespace pinna::audio

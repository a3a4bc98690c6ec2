#pragma once

#include "audio/source.hpp"

namespace pinna::audio {

/// In seconds. A duration with no offset is taken for the file's own, which may have been rounded.
struct FilePart {
  std::filesystem::path path;
  std::optional<double> offset = {};
  std::optional<double> duration = {};
};

/// The source's clock starts at the offset.
Opener part_opener(FilePart part, const Choice& choice = {});

}  // namespace pinna::audio

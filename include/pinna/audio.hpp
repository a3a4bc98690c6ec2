#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "pinna/export.hpp"

namespace pinna {

/// Samples in memory, nominally within [-1, 1], with the channels interleaved.
struct Samples {
  std::vector<float> values;
  int rate = 16000;
  int channels = 1;
};

/// An audio file's bytes on an open descriptor, such as a pipe. It is duplicated on submission, so
/// the caller may close it then. A regular file is read from its start.
struct FileDescriptor {
  int number = 0;
  std::string name = {};  ///< For messages.
};

/// What to transcribe. A path is always a local file, never a URL.
using Audio = std::variant<std::filesystem::path, Samples, FileDescriptor>;

/// The seconds that a file's header states or lets one guess, without decoding it. It gives nothing
/// for what cannot be read, and leaves a pipe untouched.
PINNA_API std::optional<double> stated_duration(const std::filesystem::path& file) noexcept;

}  // namespace pinna

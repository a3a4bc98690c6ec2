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

/// An encoded audio file on an open descriptor, such as a pipe. Submitting duplicates the
/// descriptor, so the caller may close it afterwards. A regular file is read from its start.
struct FileDescriptor {
  int number = 0;
  std::string name = {};  ///< The input's name in errors and warnings.
};

/// What to transcribe. A path is always a local file, never a URL.
using Audio = std::variant<std::filesystem::path, Samples, FileDescriptor>;

/// Returns a file's duration in seconds, as stated by its header or estimated from it, without
/// decoding the audio. Returns nullopt for an unreadable file, and for a pipe, which it never
/// reads.
PINNA_API std::optional<double> stated_duration(const std::filesystem::path& file) noexcept;

}  // namespace pinna

// Detects changed recordings. An equal stamp (size and time) shows cheaply that a file is
// unchanged, and a different checksum (the results' "audio_mark") proves that it has changed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <future>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <unordered_map>

#include "pinna/manifest.hpp"

namespace pinna::corpus {

/// Returns a hash of a file's size and modification time, or nullopt if it is not a regular file.
std::optional<std::uint64_t> stamp_of(const std::filesystem::path& file);

struct AudioState {
  std::optional<std::uint64_t> stamp = {};
  std::string mark = {};  ///< A checksum of the whole file; empty if it cannot be read.
};

/// Computes checksums, reading each file once however many rows are parts of it. Thread-safe.
class AudioChecksums {
 public:
  AudioState of(const ManifestRow& row, const std::stop_token& stop);
  /// Returns the file's checksum of the same kind as `stored`: full or sampled.
  std::string like(const std::string& stored, const ManifestRow& row, const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::pair<std::uint64_t, std::shared_future<std::string>>> known_;
};

bool is_full_checksum(const std::string& mark);

/// Returns the checksum that version 1 stored, which covers the size and four blocks of the file.
std::string sampled_checksum(const std::filesystem::path& file);

}  // namespace pinna::corpus

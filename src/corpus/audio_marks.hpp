// A stamp tells cheaply that a file is unchanged, and a mark tells surely that it has changed.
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

/// A hash of a regular file's size and modification time.
std::optional<std::uint64_t> stamp_of(const std::filesystem::path& file);

struct AudioState {
  std::optional<std::uint64_t> stamp = {};
  std::string mark = {};  ///< A checksum of all its bytes. Empty if they cannot be read.
};

/// Reads each recording once, however many rows are parts of it. Thread-safe.
class AudioMarks {
 public:
  AudioState of(const ManifestRow& row, const std::stop_token& stop);
  /// The file's mark, of the same kind as `stored`.
  std::string like(const std::string& stored, const ManifestRow& row, const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::pair<std::uint64_t, std::shared_future<std::string>>> known_;
};

bool is_whole_mark(const std::string& mark);

/// The mark of version 1, which is of the size and of four samples of the bytes.
std::string sampled_mark(const std::filesystem::path& file);

}  // namespace pinna::corpus

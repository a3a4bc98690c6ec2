#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "kernels/cpu.hpp"

namespace pinna::packing {

/// The bytes of a file. A file on a local disk is memory-mapped, so that processes share it.
struct Mapping {
  std::shared_ptr<const std::uint8_t> bytes;
  std::size_t size = 0;
};

/// The files of the weight cache, by key. A cache failure only costs time, so it is logged and not
/// thrown. Files are replaced or removed but never modified, so existing mappings stay valid.
class CacheFolder {
 public:
  using Clock = std::time_t (*)();

  /// `now` tells how long ago a checkpoint was changed.
  CacheFolder(
      std::filesystem::path path, std::uint64_t max_bytes,
      Clock now = [] { return std::time(nullptr); })
      : path_(std::move(path)), max_bytes_(max_bytes), now_(now) {}

  /// The folder that `ModelOptions::weight_cache` selects, or nullopt if the cache is off.
  static std::optional<CacheFolder> named(std::string name, std::uint64_t max_bytes);

  /// The checksum of a whole file, cached for as long as the file is unchanged.
  [[nodiscard]] std::uint64_t cached_checksum(kernels::Cpu& cpu, const File& file) const;

  /// Empty if there is no such file.
  [[nodiscard]] Mapping map(std::uint64_t key) const;
  /// Saves a file, evicting the least recently used ones to stay within the size limit. Does
  /// nothing while another process is saving, or if the disk is nearly full.
  void save(std::uint64_t key, const std::vector<std::span<const std::byte>>& pieces) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(std::uint64_t key) const;
  /// A per-user path, for when another user's file is unusable and cannot be replaced.
  [[nodiscard]] std::filesystem::path own_path_of(std::uint64_t key) const;
  [[nodiscard]] bool evict_to_fit(std::uint64_t bytes) const;

  std::filesystem::path path_;
  std::uint64_t max_bytes_;
  Clock now_;
};

}  // namespace pinna::packing

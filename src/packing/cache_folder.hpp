#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "kernels/cpu.hpp"

namespace pinna::packing {

/// The bytes of a file. From a local disk they are mapped, so that all processes share them.
struct Mapping {
  std::shared_ptr<const std::uint8_t> bytes;
  std::size_t size = 0;
};

/// The files of the weight cache, by key. Its failures cost time only, so they are logged and not
/// thrown. A file is only ever replaced or removed, which leaves its mappings whole.
class CacheFolder {
 public:
  CacheFolder(std::filesystem::path path, std::uint64_t most_bytes)
      : path_(std::move(path)), most_bytes_(most_bytes) {}

  /// The one that `ModelOptions::weight_cache` asks for, if any.
  static std::optional<CacheFolder> named(std::string name, std::uint64_t most_bytes);

  /// A checksum of all of a file. It is remembered for as long as the file stays untouched.
  [[nodiscard]] std::uint64_t content_of(kernels::Cpu& cpu, const File& file) const;

  /// Empty if there is no such file.
  [[nodiscard]] Mapping map(std::uint64_t key) const;
  /// Makes room by removing the files that were used longest ago. It does nothing while another
  /// process saves, or if the disk is nearly full.
  void save(std::uint64_t key, const std::vector<std::span<const std::byte>>& pieces) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(std::uint64_t key) const;
  /// For where another user's file is of no use, and cannot be replaced.
  [[nodiscard]] std::filesystem::path own_path_of(std::uint64_t key) const;
  [[nodiscard]] bool make_room(std::uint64_t bytes) const;

  std::filesystem::path path_;
  std::uint64_t most_bytes_;
};

}  // namespace pinna::packing

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace pinna {

/// An open file. Every failure is an `io` error that names the path and the cause.
class File {
 public:
  /// `flags` are those of open(2).
  File(std::filesystem::path path, int flags);
  /// Duplicates `descriptor`. `name` is used as the path in messages.
  File(int descriptor, const std::string& name);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::uint64_t size() const;
  /// Whether the file's size or modification time has changed since it was opened. Renaming another
  /// file over its path does not count.
  [[nodiscard]] bool has_changed() const { return version() != opened_; }

  /// Fills all of `out`. Safe to call from several threads.
  void read_at(std::uint64_t offset, std::span<std::byte> out) const;
  [[nodiscard]] std::string bytes_at(std::uint64_t offset, std::size_t count) const;
  void write(std::string_view bytes) const;
  void truncate(std::uint64_t size = 0) const;
  void sync() const;

  /// Takes an exclusive lock, held until the file is closed. Without `wait`, returns false if the
  /// file is already locked.
  [[nodiscard]] bool lock(bool wait) const;

 private:
  struct Version {
    std::uint64_t size = 0;
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;

    friend bool operator==(const Version&, const Version&) = default;
  };

  [[nodiscard]] Version version() const;
  [[noreturn]] void fail_to(std::string_view action) const;

  std::filesystem::path path_;
  int descriptor_;
  Version opened_;
};

/// Replaces `path` atomically, keeping its permissions. `fill` writes to `temporary` (by default a
/// hidden file beside `path`), which is then renamed.
void replace_file(const std::filesystem::path& path, const std::function<void(const File&)>& fill,
                  std::filesystem::path temporary = {});

/// A new name for a hidden file beside `path`.
std::filesystem::path temporary_beside(const std::filesystem::path& path);

/// The content of a regular file.
std::string read_file(const std::filesystem::path& path);

}  // namespace pinna

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "audio/ffmpeg.hpp"

namespace pinna::audio {

/// Identifies one version of a regular file: its device, inode, size and change time.
using FileIdentity = std::array<std::int64_t, 5>;

/// Feeds a file descriptor to FFmpeg. The first bytes can be inspected and patched beforehand.
class ByteStream {
 public:
  ByteStream(int descriptor, std::string name, std::stop_token abandoned);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Known only for a regular file, which is also seekable.
  [[nodiscard]] std::optional<std::int64_t> size() const { return size_; }
  [[nodiscard]] const FileIdentity& identity() const { return identity_; }
  /// The byte offset of FFmpeg's next read.
  [[nodiscard]] std::int64_t position() const { return position_; }

  /// At least the first `count` bytes, unless the stream is shorter. Call this and the `drop`
  /// functions before `io`.
  std::string& head(std::size_t count);
  /// Hides the first `count` bytes.
  void drop(std::size_t count);
  /// Hides the last `count` bytes of a regular file.
  void drop_last(std::int64_t count) {
    size_ = std::max<std::int64_t>(size_.value_or(0) - count, 0);
  }
  /// Ends a pipe at `position` if `ends` returns true for the first few bytes after it.
  void may_end_at(std::int64_t position, std::function<bool(std::string_view)> ends) {
    check_at_ = position;
    ends_ = std::move(ends);
  }
  /// Reads up to `count` bytes at an offset of a regular file.
  [[nodiscard]] std::string bytes_at(std::int64_t offset, std::size_t count) const;

  AVIOContext& io();
  [[noreturn]] void fail_to_read(int status) const;

 private:
  static int read(void* self, std::uint8_t* buffer, int size);
  static std::int64_t seek(void* self, std::int64_t offset, int whence);
  static void free_io(AVIOContext** io);

  bool ends_here();
  /// Returns the number of bytes read, or a negative FFmpeg status.
  int read_descriptor(std::int64_t offset, void* buffer, std::size_t size) const;

  int descriptor_;
  std::string name_;
  std::stop_token abandoned_;
  std::optional<std::int64_t> size_;
  FileIdentity identity_{};
  std::int64_t dropped_ = 0;
  std::int64_t position_ = 0;
  std::string head_;  // Bytes that were read ahead.
  std::int64_t head_start_ = 0;
  std::int64_t check_at_ = INT64_MAX;
  std::function<bool(std::string_view)> ends_;
  FfmpegPointer<AVIOContext, free_io> io_;
};

}  // namespace pinna::audio

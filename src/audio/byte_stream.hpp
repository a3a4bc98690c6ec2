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

/// Tells one regular file, as it is now, from any other.
using FileIdentity = std::array<std::int64_t, 5>;

/// A descriptor's bytes, for FFmpeg. Their start can be looked at and changed before it sees them.
class ByteStream {
 public:
  ByteStream(int descriptor, std::string name, std::stop_token abandoned);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Known for a regular file, which can also seek.
  [[nodiscard]] std::optional<std::int64_t> size() const { return size_; }
  [[nodiscard]] const FileIdentity& identity() const { return identity_; }
  /// How far it has been read.
  [[nodiscard]] std::int64_t position() const { return position_; }

  /// The first `count` bytes or more, unless it is shorter. These are for before `io`.
  std::string& head(std::size_t count);
  /// Goes on as if it began so many bytes later.
  void drop(std::size_t count);
  /// Of a regular file: goes on as if it ended so many bytes earlier.
  void drop_last(std::int64_t count) {
    size_ = std::max<std::int64_t>(size_.value_or(0) - count, 0);
  }
  /// Has a pipe end after so many bytes, if `ends` says so of the first few that follow.
  void may_end_at(std::int64_t position, std::function<bool(std::string_view)> ends) {
    check_at_ = position;
    ends_ = std::move(ends);
  }
  /// Of a regular file.
  [[nodiscard]] std::string bytes_at(std::int64_t offset, std::size_t count) const;

  AVIOContext& io();
  [[noreturn]] void fail_to_read(int status) const;

 private:
  static int read(void* self, std::uint8_t* buffer, int size);
  static std::int64_t seek(void* self, std::int64_t offset, int whence);
  static void free_io(AVIOContext** io);

  bool ends_here();
  /// A count, or FFmpeg's status.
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

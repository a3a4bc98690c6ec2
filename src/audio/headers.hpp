// The tags and headers that FFmpeg stumbles over, or believes too readily.

#pragma once

#include <string_view>

#include "audio/byte_stream.hpp"

namespace pinna::audio {

/// The length of the ID3, APE or Lyrics tag that these bytes start with, or 0.
std::size_t tag_length(std::string_view bytes);

/// FFmpeg looks for the format in the first megabyte, which a cover picture can fill.
void drop_leading_tags(ByteStream& stream);
/// Taggers append ID3v1 and APE tags to any kind of file, where they would pass for damage.
void drop_trailing_tags(ByteStream& stream);

/// What a WAV file's header says of its length. For any other file, all of these are false.
class WavHeader {
 public:
  /// A recorder that was interrupted, or that writes to a pipe, leaves a length that is too short.
  /// This has all the samples read.
  explicit WavHeader(ByteStream& stream);

  [[nodiscard]] bool was_corrected() const { return was_corrected_; }
  [[nodiscard]] bool is_big_endian() const { return is_big_endian_; }
  /// Whether FFmpeg was told no length.
  [[nodiscard]] bool is_streamed() const { return is_streamed_; }
  /// Of samples; 0 if it states none.
  [[nodiscard]] std::int64_t stated_bytes() const { return stated_bytes_; }
  /// Of those, once it has been read to its end. FFmpeg passes over that in silence.
  [[nodiscard]] std::int64_t missing_bytes() const;

 private:
  void correct_length(ByteStream& stream, std::int64_t end);

  const ByteStream& stream_;
  std::int64_t start_ = 0;  // Of the samples.
  std::int64_t stated_bytes_ = 0;
  bool is_big_endian_ = false;
  bool is_streamed_ = false;
  bool was_corrected_ = false;
};

}  // namespace pinna::audio

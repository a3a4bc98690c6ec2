// Workarounds for tags that confuse FFmpeg, and for WAV headers that it trusts too much.

#pragma once

#include <string_view>

#include "audio/byte_stream.hpp"

namespace pinna::audio {

/// The length of the ID3, APE or Lyrics tag that these bytes start with, or 0.
std::size_t tag_length(std::string_view bytes);

/// Hides large ID3 tags. FFmpeg probes only the first megabyte, which cover art can fill.
void drop_leading_tags(ByteStream& stream);
/// Hides ID3v1 and APE tags, which taggers append to any format and which would look like damage.
void drop_trailing_tags(ByteStream& stream);

/// The data length in a WAV file's header. For other formats, all accessors return false or 0.
class WavHeader {
 public:
  /// A recorder that was interrupted, or that writes to a pipe, leaves a length that is too short.
  /// This patches the header so that FFmpeg reads all the samples.
  explicit WavHeader(ByteStream& stream);

  [[nodiscard]] bool was_corrected() const { return was_corrected_; }
  [[nodiscard]] bool is_big_endian() const { return is_big_endian_; }
  /// Whether FFmpeg sees no real length, because the header has none or the input is a pipe.
  [[nodiscard]] bool is_streamed() const { return is_streamed_; }
  /// The stated size of the sample data, or 0 if there is none.
  [[nodiscard]] std::int64_t stated_bytes() const { return stated_bytes_; }
  /// Stated bytes that the input lacks, which FFmpeg does not report. Valid at the end of input.
  [[nodiscard]] std::int64_t missing_bytes() const;

 private:
  void correct_length(ByteStream& stream, std::int64_t end);

  const ByteStream& stream_;
  std::int64_t start_ = 0;  // Byte offset of the sample data.
  std::int64_t stated_bytes_ = 0;
  bool is_big_endian_ = false;
  bool is_streamed_ = false;
  bool was_corrected_ = false;
};

}  // namespace pinna::audio

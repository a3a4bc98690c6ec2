// The tags and headers that FFmpeg stumbles over, or believes too readily.

#pragma once

#include <string_view>

#include "audio/byte_stream.hpp"

namespace pinna::audio {

/// The length of the ID3, APE or Lyrics tag that these bytes start with, or 0.
std::size_t tag_length(std::string_view bytes);

/// FFmpeg looks for the format in the first megabyte, which a cover picture can fill.
void drop_leading_tags(ByteStream& stream);

/// What a WAV file's header says of its length. For any other file, all of these are false.
class WavHeader {
 public:
  /// A recorder that was interrupted leaves a length that is too short. In a regular file, this
  /// corrects it.
  explicit WavHeader(ByteStream& stream);

  [[nodiscard]] bool was_corrected() const { return was_corrected_; }
  [[nodiscard]] bool is_big_endian() const { return is_big_endian_; }

  // Once it has been read to its end. FFmpeg passes over both in silence.

  [[nodiscard]] bool is_cut_short() const;
  /// Whether a pipe held much more than its header said.
  [[nodiscard]] bool left_a_rest() const;

 private:
  void correct_length(ByteStream& stream);

  const ByteStream& stream_;
  std::optional<std::int64_t> stated_end_;
  bool is_big_endian_ = false;
  bool was_corrected_ = false;
};

}  // namespace pinna::audio

#pragma once

#include "audio/byte_stream.hpp"

namespace pinna::audio {

/// Detects a truncated regular file from its container's size fields. FFmpeg does not report it.
struct ContainerEnd {
  /// Construct this before FFmpeg reads the stream.
  explicit ContainerEnd(ByteStream& stream);

  bool is_cut = false;  ///< The file ends within a page, a box, a chunk or a packet.
  /// The file ends in whole blocks of zeros, like an unfinished download.
  bool is_unwritten = false;
  bool is_chained = false;  ///< A chained Ogg file: its first and last streams differ.

 private:
  void inspect(ByteStream& stream);
};

}  // namespace pinna::audio

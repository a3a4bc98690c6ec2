#pragma once

#include "audio/byte_stream.hpp"

namespace pinna::audio {

/// What the sizes in a container show of a regular file's end, which FFmpeg does not tell.
struct ContainerEnd {
  /// For before FFmpeg reads the stream.
  explicit ContainerEnd(ByteStream& stream);

  bool is_cut = false;  ///< The file ends within a page, a box, a chunk or a packet.
  /// It ends in whole blocks of zeros, as a download does that has not finished.
  bool is_unwritten = false;
  bool is_chained = false;  ///< An Ogg file ends with another stream than it starts with.

 private:
  void inspect(ByteStream& stream);
};

}  // namespace pinna::audio

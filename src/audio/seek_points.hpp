// A bare stream, such as MP3, has no index, so FFmpeg finds a time by counting frames from the
// start. What it has counted is kept for the process, so that many slices cost one pass.

#pragma once

#include "audio/byte_stream.hpp"

namespace pinna::audio {

/// Tells a stream the last known point before `stamp`, from which its count then goes on.
void recall_seek_point(const FileIdentity& file, AVStream& stream, std::int64_t stamp);

void remember_seek_points(const FileIdentity& file, AVStream& stream);

}  // namespace pinna::audio

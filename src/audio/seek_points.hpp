// A process-wide cache of seek points. An elementary stream, such as MP3, has no index, so FFmpeg
// seeks by counting frames from the start. With the cache, many slices of a file cost one pass.

#pragma once

#include "audio/byte_stream.hpp"

namespace pinna::audio {

/// Adds the last cached point at or before `timestamp` to the stream's index, so that FFmpeg counts
/// frames from there.
void recall_seek_point(const FileIdentity& file, AVStream& stream, std::int64_t timestamp);

void remember_seek_points(const FileIdentity& file, AVStream& stream);

}  // namespace pinna::audio

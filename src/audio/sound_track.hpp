// Chooses one of a container's audio streams.

#pragma once

#include "audio/ffmpeg.hpp"
#include "audio/source.hpp"

namespace pinna::audio {

struct SoundTrack {
  AVStream* stream;
  std::string warning;  ///< Lists the tracks, if there are several and none was chosen by number.
};

/// The stream's language tag, truncated and sanitised, or "" if it has none.
std::string language_of(const AVStream& stream);
/// Whether the stream is a commentary or an audio description.
bool is_commentary(const AVStream& stream);
/// Whether this is an MPEG transport or program stream, whose audio tracks may come and go.
bool is_broadcast(const AVFormatContext& format);

/// Chooses by number, or else by language, or else the default track. Throws `bad_audio`.
SoundTrack choose_sound_track(AVFormatContext& format, const std::string& name,
                              const Choice& choice);

}  // namespace pinna::audio

#pragma once

#include "audio/ffmpeg.hpp"
#include "audio/source.hpp"

namespace pinna::audio {

struct SoundTrack {
  AVStream* stream;
  std::string warning;  ///< Of the others, unless it was chosen by its number.
};

/// Its label, short and plain, or nothing.
std::string language_of(const AVStream& stream);
/// Whether it is a commentary or a description of the picture.
bool is_aside(const AVStream& stream);
/// Whether it is an MPEG stream, whose sound tracks may come and go.
bool is_broadcast(const AVFormatContext& format);

/// By its number, or else by its language, or else the default one. Throws `bad_audio`.
SoundTrack choose_sound_track(AVFormatContext& format, const std::string& name,
                              const Choice& choice);

}  // namespace pinna::audio

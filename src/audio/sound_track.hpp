#pragma once

#include "audio/ffmpeg.hpp"
#include "audio/source.hpp"

namespace pinna::audio {

struct SoundTrack {
  AVStream* stream;
  std::string warning;  ///< Of the others, unless it was chosen by its number.
};

/// By its number, or else by its language, or else the default one. Throws `bad_audio`.
SoundTrack choose_sound_track(AVFormatContext& format, const std::string& name,
                              const Choice& choice);

}  // namespace pinna::audio

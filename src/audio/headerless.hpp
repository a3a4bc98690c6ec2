#pragma once

#include <array>
#include <string_view>

namespace pinna::audio {

/// A raw mono telephony format, which only the file extension identifies.
struct Headerless {
  std::string_view extension;
  const char* format;  ///< FFmpeg's demuxer name.
  int rate;
};

inline constexpr auto kHeaderless = std::to_array<Headerless>({
    {".al", "alaw", 8000},
    {".alaw", "alaw", 8000},
    {".g722", "g722", 16000},
    {".g729", "g729", 8000},
    {".gsm", "gsm", 8000},
    {".mulaw", "mulaw", 8000},
    {".sln", "s16le", 8000},
    {".sln16", "s16le", 16000},
    {".ul", "mulaw", 8000},
    {".ulaw", "mulaw", 8000},
});

}  // namespace pinna::audio

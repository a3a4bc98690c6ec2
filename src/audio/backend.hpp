// The functions that need FFmpeg. A build without it links no_ffmpeg.cpp instead.

#pragma once

#include <cmath>
#include <span>

#include "audio/source.hpp"
#include "base/file.hpp"
#include "base/strings.hpp"

namespace pinna::audio {

/// In seconds. Encoder delay and padding make stated durations slightly too long.
inline constexpr double kLengthTolerance = 0.25;

inline std::string in_seconds(double time) {
  return concat(std::round(time * 10) / 10, " s");
}

/// Opens a file with FFmpeg. On a pipe, this call and the source's reads block on the writer.
std::unique_ptr<Source> open_encoded(const std::shared_ptr<File>& file, const Choice& choice,
                                     const std::stop_token& abandoned);

/// Resamples a mono stream to `kSampleRate`.
class Resampler {
 public:
  virtual ~Resampler() = default;
  virtual void push(std::span<const float> samples, std::vector<float>& out) = 0;
  virtual void flush(std::vector<float>& out) = 0;
};

std::unique_ptr<Resampler> make_resampler(int rate);

}  // namespace pinna::audio

#pragma once

#include <cstdint>
#include <vector>

#include "audio/ffmpeg.hpp"

namespace pinna::audio {

/// Wraps libswresample to convert any sample format and rate to interleaved floats at `to_rate`.
class Converter {
 public:
  Converter(AVSampleFormat format, int channels, int from_rate, int to_rate);

  [[nodiscard]] bool takes(AVSampleFormat format, int channels) const {
    return format == format_ && channels == channels_;
  }

  /// Appends to `out`. Null `planes` flush the buffered samples.
  void convert(const std::uint8_t** planes, int frames, std::vector<float>& out);

 private:
  AVSampleFormat format_;
  int channels_;
  FfmpegPointer<SwrContext, swr_free> context_;
};

}  // namespace pinna::audio

// FFmpeg's headers, with smart pointers and error helpers for its objects.

#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/parseutils.h>
#include <libswresample/swresample.h>
}

#include <array>
#include <memory>
#include <new>
#include <string>

namespace pinna::audio {

template <class T, void (*Free)(T**)>
struct FfmpegDeleter {
  void operator()(T* object) const { Free(&object); }
};

template <class T, void (*Free)(T**)>
using FfmpegPointer = std::unique_ptr<T, FfmpegDeleter<T, Free>>;

template <class T>
T* allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

inline std::string ffmpeg_message(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(status, text.data(), text.size());
  return text.data();
}

}  // namespace pinna::audio

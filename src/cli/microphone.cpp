#include "cli/microphone.hpp"

#include <SDL3/SDL_audio.h>
#include <SDL3/SDL_hints.h>
#include <SDL3/SDL_init.h>

#include <pinna/error.hpp>

namespace cli {
namespace {

void require(bool has_worked) {
  if (has_worked) return;
  throw pinna::Error(pinna::ErrorCode::io,
                     std::string("cannot record from the microphone: ") + SDL_GetError());
}

}  // namespace

Microphone::Microphone() {
  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
  require(SDL_Init(SDL_INIT_AUDIO));
  const SDL_AudioSpec wanted{SDL_AUDIO_S16LE, 1, pinna::SampleLayout().rate};
  stream_.reset(
      SDL_OpenAudioDeviceStream(SDL_AUDIO_DEVICE_DEFAULT_RECORDING, &wanted, nullptr, nullptr),
      [](SDL_AudioStream* stream) {
        SDL_DestroyAudioStream(stream);
        SDL_Quit();
      });
  require(stream_ && SDL_ResumeAudioStreamDevice(stream_.get()));
}

std::string Microphone::read() {
  std::string bytes(1U << 20U, 0);
  const int count =
      SDL_GetAudioStreamData(stream_.get(), bytes.data(), static_cast<int>(bytes.size()));
  require(count >= 0);
  bytes.resize(count);
  return bytes;
}

}  // namespace cli

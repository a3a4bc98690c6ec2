#pragma once

#include <memory>
#include <pinna/live.hpp>
#include <string>

struct SDL_AudioStream;

namespace cli {

/// Records from the system's default input device, in the default `SampleLayout`. Throws `io`.
class Microphone {
 public:
  Microphone();

  /// Returns the PCM bytes recorded since the last call, without blocking.
  std::string read();

 private:
  std::shared_ptr<SDL_AudioStream> stream_;
};

}  // namespace cli

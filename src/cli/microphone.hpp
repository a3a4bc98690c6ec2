#pragma once

#include <memory>
#include <pinna/live.hpp>
#include <string>

struct SDL_AudioStream;

namespace cli {

/// The system's default input, in the default `SampleLayout`. Throws `io`.
class Microphone {
 public:
  Microphone();

  /// What it has recorded since the last call. It does not wait.
  std::string read();

 private:
  std::shared_ptr<SDL_AudioStream> stream_;
};

}  // namespace cli

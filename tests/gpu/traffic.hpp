// What the pieces of the released models ask of a GPU, as the null CUDA runtime counts it.

#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace pinna::test {

struct Cost {
  double launches = 0;
  double bytes = 0;
  double seconds = 0;  ///< An estimate for an H100, by the method in docs/testing-devices.md.
};

struct Traffic {
  Cost total;
  std::map<std::string, Cost> operators;
};

/// Each runs in f16 on the first device, with no arithmetic, and downloads its model if necessary.
/// A batch is as the engine makes them: its windows differ a little in length.
Traffic encoder_traffic(const std::string& model, std::size_t windows, double seconds,
                        bool full_frames = false);
Traffic tdt_step_traffic(std::size_t rows, bool has_language);

struct WhisperStep {
  std::size_t windows = 64;
  std::size_t beam_size = 1;
  double seconds = 30;
  std::size_t position = 100;  ///< About the end of 30 s of speech.
  bool has_timestamps = false;
};

Traffic turbo_step_traffic(const WhisperStep& step);
Traffic turbo_alignment_traffic(std::size_t tokens);

inline constexpr const char* kTurbo = "openai/whisper-large-v3-turbo";
inline constexpr const char* kParakeetTdt = "nvidia/parakeet-tdt-0.6b-v3";

}  // namespace pinna::test

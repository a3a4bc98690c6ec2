#pragma once

#include <string>
#include <vector>

#include "pinna/audio.hpp"

namespace pinna::test {

inline constexpr const char* kSample = PINNA_SOURCE_DIR "/examples/sample.mp3";
inline constexpr const char* kWhisper = "openai/whisper-tiny";
inline constexpr const char* kWav2Vec2 = "facebook/wav2vec2-base-960h";

struct Decoded {
  std::vector<float> samples;
  std::vector<std::string> warnings;
};

Decoded decode(Audio audio, int channel = 0);

/// What the sample says, `times` over.
std::string sample_text(int times = 1);

/// The sample's audio, `times` over.
Samples sample_audio(int times = 1);

/// The words to change, add or remove, ignoring case and punctuation.
std::size_t word_errors(const std::string& truth, const std::string& heard);

}  // namespace pinna::test

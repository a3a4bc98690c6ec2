#pragma once

#include <string>
#include <vector>

#include "audio/source.hpp"

namespace pinna::test {

inline constexpr const char* kSample = PINNA_SOURCE_DIR "/examples/sample.mp3";
inline constexpr const char* kWhisper = "openai/whisper-tiny";
inline constexpr const char* kWav2Vec2 = "facebook/wav2vec2-base-960h";
/// With random weights, for tests that need some model and no particular text.
inline constexpr const char* kSmallCtc = PINNA_SOURCE_DIR "/tests/released/data/models/wav2vec2";

struct Decoded {
  std::vector<float> samples;
  std::vector<std::string> warnings;
  std::vector<Gap> gaps;
};

Decoded read_all(const audio::Opener& open);
Decoded decode(Audio audio, int channel = 0);

/// What the sample says, `times` over.
std::string sample_text(int times = 1);

/// The sample's audio, `times` over.
Samples sample_audio(int times = 1);

/// The sample once for each letter, with a pause after it. "A" is its own voice, and "B" a deeper
/// one.
Samples conversation(std::string_view speakers);

/// The words to change, add or remove, ignoring case and punctuation.
std::size_t word_errors(const std::string& truth, const std::string& heard);

}  // namespace pinna::test

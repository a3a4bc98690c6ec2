// What the speaker models hear of a window. All clips have one length, and so do all chunks, so
// that they need no masks and a device plans few shapes.

#pragma once

#include <array>
#include <span>

#include "speakers/voice.hpp"

namespace pinna::speakers {

/// 1.6 s, on which Resemblyzer's encoder was trained.
inline constexpr std::int64_t kClipSamples = 25600;
/// 10 s, on which the segmentation model was.
inline constexpr std::int64_t kChunkSamples = 160000;

/// Stretches of a window, which are heard one after another, and again if they are too short.
using Clip = std::vector<Interval>;

/// A voice that still lacks its embedding, which is the mean of those of its clips.
struct Sketch {
  Voice voice;
  std::vector<Clip> clips;
};

/// Writes `kClipSamples` at one level, since a voice is the same however near the microphone is.
void fill_clip(std::span<const float> window, const Clip& clip, std::span<float> out);

/// Overlapping clips of each run of speech.
std::vector<Sketch> sketch_speech(std::span<const search::Speech> speech);

/// The first samples of the overlapping chunks that cover a window.
std::vector<std::int64_t> chunk_starts(std::int64_t samples);

/// For each frame of a chunk, a bit for each of its up to three speakers who speaks then.
using Activity = std::vector<std::uint8_t>;

/// Voices for the speakers of each chunk, which label the part of it that no other is nearer to.
std::vector<Sketch> sketch_chunks(std::int64_t samples, std::span<const Activity> chunks);

}  // namespace pinna::speakers

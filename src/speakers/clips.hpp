// Cuts a window into clips for the speaker embedding model, and chunks for the segmentation model.
// Each has a fixed length, so that they need no masks and a device sees few distinct shapes.

#pragma once

#include <array>
#include <span>

#include "speakers/voice.hpp"

namespace pinna::speakers {

/// 1.6 s, the length that Resemblyzer's encoder was trained on.
inline constexpr std::int64_t kClipSamples = 25600;
/// 10 s, the length that the segmentation model was trained on.
inline constexpr std::int64_t kChunkSamples = 160000;

/// Intervals of a window that are concatenated, and repeated if too short, to fill one clip.
using Clip = std::vector<Interval>;

/// A voice whose embedding is still to be computed, from its clip.
struct VoicePlan {
  Voice voice;
  Clip clip;
};

/// Writes a clip's `kClipSamples` samples at a fixed RMS level, so that the embedding does not
/// depend on the speaker's distance from the microphone.
void fill_clip(std::span<const float> window, const Clip& clip, std::span<float> out);

/// Sets each voice's `noise` and `has_treble`.
void measure_sound(std::span<const float> window, std::span<VoicePlan> voice_plans);

/// Covers each run of speech with overlapping clips, and makes one voice per clip.
std::vector<VoicePlan> plan_speech(std::span<const search::Speech> speech);

/// The start, in samples, of each of the overlapping chunks that cover a window.
std::vector<std::int64_t> chunk_starts(std::int64_t samples);

/// For each frame of a chunk, a bit mask of the active speakers. A chunk has up to three.
using Activity = std::vector<std::uint8_t>;

/// From each chunk's logits, [frame][class]. The classes are nobody, each of three speakers, and
/// each pair of them. Chunks that overlap decide together how many speak.
std::vector<Activity> activities(std::int64_t samples, std::span<const std::vector<float>> logits);

/// Makes a voice for about each second of each chunk's speakers. Where chunks overlap, the nearer
/// one labels the audio.
std::vector<VoicePlan> plan_chunks(std::int64_t samples, std::span<const Activity> chunks);

}  // namespace pinna::speakers

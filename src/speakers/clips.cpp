#include "speakers/clips.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "audio/source.hpp"
#include "base/lanes.hpp"

namespace pinna::speakers {
namespace {

constexpr double kClipSeconds = audio::seconds(kClipSamples);

double total_seconds(std::span<const Interval> times) {
  double sum = 0;
  for (const auto& [start, end] : times) sum += end - start;
  return sum;
}

// The clip that starts `from` seconds into the concatenation of `stretches`.
Clip clip_within(std::span<const Interval> stretches, double from) {
  Clip clip;
  double left = kClipSeconds;
  for (const auto& [start, end] : stretches) {
    const double taken = std::min(end - start - from, left);
    if (taken > 0) {
      clip.push_back({start + from, start + from + taken});
      left -= taken;
    }
    from = std::max(from - (end - start), 0.0);
  }
  return clip;
}

// `count` clips, evenly spaced from the start of `stretches` to their end.
std::vector<Clip> spread_clips(std::span<const Interval> stretches, std::size_t count) {
  const double spare = std::max(total_seconds(stretches) - kClipSeconds, 0.0);
  std::vector<Clip> clips(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double share = count > 1 ? static_cast<double>(i) / static_cast<double>(count - 1) : 0.5;
    clips[i] = clip_within(stretches, share * spare);
  }
  return clips;
}

void plan_run(Interval run, std::vector<VoicePlan>& voice_plans) {
  constexpr double kHop = kClipSeconds / 2;
  const double length = run.end - run.start;
  const auto count =
      static_cast<std::size_t>(std::max(std::round((length - kClipSeconds) / kHop), 0.0)) + 1;
  const std::vector<Clip> clips = spread_clips({&run, 1}, count);
  double from = run.start;
  for (std::size_t i = 0; i < count; ++i) {
    const double to =
        i + 1 < count ? std::midpoint(clips[i].back().end, clips[i + 1].front().start) : run.end;
    voice_plans.push_back({{{{from, to}}, length / static_cast<double>(count)}, {clips[i]}});
    from = to;
  }
}

// The times of the frames that pass `test`. The segmentation model's frames are 270 samples apart,
// and each has a receptive field of 991 samples.
template <class Test>
std::vector<Interval> frames_where(const Activity& frames, std::int64_t chunk, Interval within,
                                   const Test& test) {
  const auto edge = [&](std::size_t frame) {
    if (frame == 0 || frame == frames.size()) return frame == 0 ? within.start : within.end;
    return std::clamp(audio::seconds(chunk + 360 + (270 * static_cast<std::int64_t>(frame))),
                      within.start, within.end);
  };
  std::vector<Interval> times;
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    if (!test(frames[frame]) || edge(frame) == edge(frame + 1)) continue;
    if (times.empty() || times.back().end < edge(frame)) times.push_back({edge(frame)});
    times.back().end = edge(frame + 1);
  }
  return times;
}

std::vector<Interval> within(std::span<const Interval> times, Interval bounds) {
  std::vector<Interval> parts;
  for (const auto& [start, end] : times) {
    if (start < bounds.end && end > bounds.start)
      parts.push_back({std::max(start, bounds.start), std::min(end, bounds.end)});
  }
  return parts;
}

// The segmentation model often misses a speaker change at a pause. So one speaker's speech is cut
// at its longest pauses, as long as each part stays long enough for a reliable embedding.
std::vector<double> cuts_of(std::span<const Interval> alone) {
  constexpr double kMinPause = 0.25;
  constexpr double kMinPart = 1;
  std::size_t cut = 0;
  double longest = kMinPause;
  for (std::size_t i = 1; i < alone.size(); ++i) {
    const double pause = alone[i].start - alone[i - 1].end;
    if (pause > longest &&
        std::min(total_seconds(alone.first(i)), total_seconds(alone.subspan(i))) >= kMinPart)
      std::tie(cut, longest) = std::pair(i, pause);
  }
  if (cut == 0) return {};
  std::vector<double> cuts = cuts_of(alone.first(cut));
  cuts.push_back(std::midpoint(alone[cut - 1].end, alone[cut].start));
  std::ranges::copy(cuts_of(alone.subspan(cut)), std::back_inserter(cuts));
  return cuts;
}

// `alone` is this speaker's speech without overlap. `own` is the time that this chunk labels.
void plan_speaker(std::span<const Interval> speech, std::span<const Interval> alone, Interval whole,
                  Interval own, unsigned speaker, std::vector<VoicePlan>& voice_plans) {
  constexpr double kMaxClips = 3;
  constexpr double kMinAlone = 0.2;
  std::vector<double> ends = cuts_of(alone);
  ends.push_back(whole.end);
  for (double start = whole.start; const double end : ends) {
    const Interval part{std::exchange(start, end), end};
    std::vector<Interval> times = within(within(speech, part), own);
    if (times.empty()) continue;
    const double seconds = total_seconds(within(alone, part));
    const double count = std::clamp(std::round(seconds / kClipSeconds), 1.0, kMaxClips);
    voice_plans.push_back({{.times = std::move(times),
                            .evidence = std::clamp(seconds, kMinAlone / 2, count * kClipSeconds),
                            .chunk = whole.start,
                            .speaker_in_chunk = speaker},
                           spread_clips(within(seconds < kMinAlone ? speech : alone, part),
                                        static_cast<std::size_t>(count))});
  }
}

}  // namespace

void fill_clip(std::span<const float> window, const Clip& clip, std::span<float> out) {
  constexpr double kLevel = 0.0316;  // -30 dB.
  const auto place = [&](double time) {
    return std::clamp<std::int64_t>(std::llround(time * audio::kSampleRate), 0, std::ssize(window));
  };
  std::size_t filled = 0;
  for (const auto& [start, end] : clip) {
    const auto count = std::min<std::size_t>(place(end) - place(start), out.size() - filled);
    std::ranges::copy(window.subspan(place(start), count), out.subspan(filled).begin());
    filled += count;
  }
  for (std::size_t i = filled; i < out.size(); ++i) out[i] = filled > 0 ? out[i - filled] : 0;
  const float mean = sum_in_lanes(out.size(), [&](auto i) { return out[i]; }) / kClipSamples;
  const double power =
      sum_in_lanes(out.size(), [&](auto i) { return (out[i] - mean) * (out[i] - mean); });
  const auto gain = static_cast<float>(kLevel / std::sqrt((power / kClipSamples) + 1e-14));
  for (float& sample : out) sample = (sample - mean) * gain;
}

// A clip never spans a pause that is long enough to make a speaker change likely.
std::vector<VoicePlan> plan_speech(std::span<const search::Speech> speech) {
  constexpr double kPause = 0.2;
  std::vector<Interval> runs;
  for (const Interval& run : speech) {
    if (runs.empty() || run.start - runs.back().end > kPause) runs.push_back(run);
    runs.back().end = run.end;
  }
  std::vector<VoicePlan> voice_plans;
  for (const Interval& run : runs) plan_run(run, voice_plans);
  return voice_plans;
}

std::vector<std::int64_t> chunk_starts(std::int64_t samples) {
  constexpr std::int64_t kHop = kChunkSamples / 2;
  const std::int64_t spare = std::max<std::int64_t>(samples - kChunkSamples, 0);
  const std::int64_t hops = (spare + kHop - 1) / kHop;
  std::vector<std::int64_t> starts{0};
  for (std::int64_t hop = 1; hop <= hops; ++hop) starts.push_back(spare * hop / hops);
  return starts;
}

std::vector<VoicePlan> plan_chunks(std::int64_t samples, std::span<const Activity> chunks) {
  const std::vector<std::int64_t> starts = chunk_starts(samples);
  const auto border = [&](std::size_t i) {
    if (i == 0 || i == starts.size()) return i == 0 ? 0 : audio::seconds(samples);
    return audio::seconds((starts[i - 1] + starts[i] + kChunkSamples) / 2);
  };
  std::vector<VoicePlan> voice_plans;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const Interval whole{audio::seconds(starts[i]),
                         audio::seconds(std::min(starts[i] + kChunkSamples, samples))};
    for (const unsigned speaker : {1U, 2U, 4U}) {
      const auto speaks = [&](unsigned bits) { return (bits & speaker) != 0; };
      const auto is_alone = [&](unsigned bits) { return bits == speaker; };
      plan_speaker(frames_where(chunks[i], starts[i], whole, speaks),
                   frames_where(chunks[i], starts[i], whole, is_alone), whole,
                   {border(i), border(i + 1)}, speaker, voice_plans);
    }
  }
  return voice_plans;
}

}  // namespace pinna::speakers

#include "speakers/clips.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "audio/source.hpp"
#include "base/lanes.hpp"
#include "speakers/groups.hpp"

namespace pinna::speakers {
namespace {

constexpr double kClipSeconds = audio::seconds(kClipSamples);

double total_seconds(std::span<const Interval> times) {
  double sum = 0;
  for (const auto& [start, end] : times) sum += end - start;
  return sum;
}

// At most `left` seconds of the concatenation of `stretches`, starting `from` seconds into it.
Clip slice_of(std::span<const Interval> stretches, double from, double left) {
  Clip clip;
  for (const auto& [start, end] : stretches) {
    const double taken = std::min(end - start - from, left);
    if (taken > 1e-9) {
      clip.push_back({start + from, start + from + taken});
      left -= taken;
    }
    from = std::max(from - (end - start), 0.0);
  }
  return clip;
}

Interval span_of(std::span<const Interval> times) {
  return {times.front().start, times.back().end};
}

std::vector<Interval> within(std::span<const Interval> times, Interval bounds) {
  std::vector<Interval> parts;
  for (const auto& [start, end] : times) {
    if (start < bounds.end && end > bounds.start)
      parts.push_back({std::max(start, bounds.start), std::min(end, bounds.end)});
  }
  return parts;
}

// The clip of `stretches` that is centred on `time`, as nearly as their ends allow.
Clip clip_around(std::span<const Interval> stretches, double time) {
  const double before = total_seconds(within(stretches, {-HUGE_VAL, time}));
  const double spare = std::max(total_seconds(stretches) - kClipSeconds, 0.0);
  return slice_of(stretches, std::clamp(before - (kClipSeconds / 2), 0.0, spare), kClipSeconds);
}

// Overlapping clips, evenly spaced, each of which labels the time around its middle.
void plan_run(Interval run, std::vector<VoicePlan>& voice_plans) {
  constexpr double kHop = kClipSeconds / 2;
  const double length = run.end - run.start;
  const double hops = std::max(std::round((length - kClipSeconds) / kHop), 0.0);
  const double hop = hops > 0 ? (length - kClipSeconds) / hops : 0;
  double from = run.start;
  for (int i = 0; i <= hops; ++i) {
    const double middle = run.start + (length / 2) + ((i - (hops / 2)) * hop);
    const Interval time{from, i < hops ? middle + (hop / 2) : run.end};
    const Clip clip = clip_around({&run, 1}, middle);
    voice_plans.push_back(
        {{.times = {time}, .evidence = length / (hops + 1), .heard = span_of(clip)}, clip});
    from = time.end;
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
  constexpr double kMinAlone = 0.2;
  constexpr double kHop = 1.2;
  std::vector<double> ends = cuts_of(alone);
  ends.push_back(whole.end);
  for (double start = whole.start; const double end : ends) {
    const Interval part{std::exchange(start, end), end};
    const std::vector<Interval> labelled = within(within(speech, part), own);
    const double seconds = total_seconds(labelled);
    if (seconds < 1e-3) continue;  // Rounding can leave a sliver beside a cut.
    const std::vector<Interval> heard =
        within(total_seconds(within(alone, part)) < kMinAlone ? speech : alone, part);
    const int count = std::max(static_cast<int>(std::lround(seconds / kHop)), 1);
    for (int i = 0; i < count; ++i) {
      std::vector<Interval> times = slice_of(labelled, seconds * i / count, seconds / count);
      const Interval bounds = span_of(times);
      const Clip clip = clip_around(heard, std::midpoint(bounds.start, bounds.end));
      voice_plans.push_back(
          {{.times = std::move(times),
            .evidence = std::max(total_seconds(within(alone, bounds)), kMinAlone / 2),
            .chunk = whole.start,
            .speaker_in_chunk = speaker,
            .heard = span_of(clip)},
           clip});
    }
  }
}

// A high-pass filter from 5.2 kHz, which is 60 dB down below 4.4 kHz.
std::array<float, 33> treble_filter() {
  constexpr double kCutoff = 5200.0 / (audio::kSampleRate / 2.0);
  std::array<float, 33> taps{};
  for (double place = -16; float& tap : taps) {
    const double angle = std::numbers::pi * place++;
    const double ideal = angle == 0 ? 1 - kCutoff : -std::sin(kCutoff * angle) / angle;
    tap = static_cast<float>(ideal * (1 + std::cos(angle / 17)) / 2);
  }
  return taps;
}

// The energy of the treble, estimated from some of the samples.
double treble_of(std::span<const float> samples) {
  constexpr std::size_t kStride = 7;
  static const auto taps = treble_filter();
  double sum = 0;
  for (std::size_t i = 0; i + taps.size() <= samples.size(); i += kStride) {
    const double value = dot(taps, samples.subspan(i, taps.size()));
    sum += value * value;
  }
  return kStride * sum;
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

// The background is the quietest twentieth of the frames, from a second before to a second after.
void measure_sound(std::span<const float> window, std::span<VoicePlan> voice_plans) {
  constexpr std::size_t kFrame = 320;
  constexpr double kLeastTreble = 1e-5;  // -50 dB.
  std::vector<float> powers(window.size() / kFrame);
  for (std::size_t i = 0; i < powers.size(); ++i) {
    const auto frame = window.subspan(i * kFrame, kFrame);
    const float sum = sum_in_lanes(kFrame, [&](auto k) { return frame[k]; });
    powers[i] = std::max(dot(frame, frame) - (sum * sum / kFrame), 0.0F);
  }
  const auto place = [&](double time) {
    return powers.begin() + std::clamp<std::int64_t>(std::llround(time / audio::seconds(kFrame)), 0,
                                                     std::ssize(powers));
  };
  for (VoicePlan& voice_plan : voice_plans) {
    const auto [start, end] = voice_plan.voice.heard;
    const double own = std::reduce(place(start), place(end), 0.0);
    if (own <= 0) continue;
    const auto heard = window.subspan((place(start) - powers.begin()) * kFrame,
                                      (place(end) - place(start)) * kFrame);
    voice_plan.voice.has_treble = treble_of(heard) > kLeastTreble * own;
    std::vector around(place(start - 1), place(end + 1));
    const auto quiet = around.begin() + (std::ssize(around) / 20);
    std::ranges::nth_element(around, quiet);
    voice_plan.voice.noise =
        std::sqrt(std::min(*quiet * static_cast<double>(place(end) - place(start)) / own, 1.0));
  }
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

std::vector<Activity> activities(std::int64_t samples, std::span<const std::vector<float>> logits) {
  constexpr std::array<std::uint8_t, 7> kSpeakersOfClass{0, 1, 2, 4, 3, 5, 6};
  constexpr std::size_t kClasses = kSpeakersOfClass.size();
  constexpr std::array<std::size_t, 4> kFirstClassOfCount{0, 1, 4, kClasses};
  const std::vector<std::int64_t> starts = chunk_starts(samples);
  const std::size_t frames = logits.front().size() / kClasses;
  std::vector<std::array<double, 3>> votes((starts.back() / 270) + frames);
  for (std::size_t chunk = 0; chunk < starts.size(); ++chunk) {
    for (std::size_t frame = 0; frame < frames; ++frame) {
      std::array<double, kClasses> odds{};
      const auto own = std::span(logits[chunk]).subspan(frame * kClasses, kClasses);
      std::ranges::transform(own, odds.begin(), [top = std::ranges::max(own)](float logit) {
        return std::exp(logit - top);
      });
      // A chunk knows least about its edges.
      const double weight = static_cast<double>(std::min(frame + 1, frames - frame)) /
                            std::reduce(odds.begin(), odds.end());
      for (std::size_t i = 0; i < kClasses; ++i)
        votes[(starts[chunk] / 270) + frame].at(std::popcount(kSpeakersOfClass.at(i))) +=
            weight * odds.at(i);
    }
  }
  std::vector<Activity> all(starts.size());
  for (std::size_t chunk = 0; chunk < starts.size(); ++chunk) {
    for (std::size_t frame = 0; frame < frames; ++frame) {
      const auto& vote = votes[(starts[chunk] / 270) + frame];
      const std::size_t count = std::ranges::max_element(vote) - vote.begin();
      const float* own = &logits[chunk][frame * kClasses];
      all[chunk].push_back(
          kSpeakersOfClass.at(std::max_element(own + kFirstClassOfCount.at(count),
                                               own + kFirstClassOfCount.at(count + 1)) -
                              own));
    }
  }
  return all;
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

#include "vad/channel_router.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/lanes.hpp"
#include "kernels/spectrum.hpp"

namespace pinna::vad {
namespace {

using kernels::Spectrum;

constexpr std::size_t kBins = 64;  // Up to 4 kHz, which telephone audio also covers.
// In 16 ms frames: the hop between decisions, the compared span, and the longest echo delay.
constexpr std::size_t kHopFrames = 16;
constexpr std::size_t kComparedFrames = 3 * kHopFrames;
constexpr std::size_t kLags = 32;
constexpr std::size_t kHopSamples = kHopFrames * Spectrum::kTaps;

// Hysteresis: the correlations at which two channels start and stop counting as copies. Two
// microphones in a room are mostly above the first, and two simultaneous voices below the second.
constexpr float kCopyOnCorrelation = 0.68F;
constexpr float kCopyOffCorrelation = 0.45F;
// A copy with less than this share of the loudest copy's power is a leak (crosstalk).
constexpr double kLeak = 0.1;
// A bin's variance over its squared mean: the value for steady noise, and the maximum for "steady".
constexpr double kNoiseVariance = (4 / std::numbers::pi) - 1;
constexpr float kSteady = 0.6F;

// The compared spectra, `lag` frames earlier.
std::span<const float> compared(std::span<const float> spectra, std::size_t lag = 0) {
  return spectra.subspan((kLags - lag) * kBins, kComparedFrames * kBins);
}

// Per-bin sums over time, for the covariance of two spectrograms.
struct Moments {
  Moments(std::span<const float> a, std::span<const float> b)
      : frames(static_cast<double>(a.size()) / kBins) {
    for (std::size_t first = 0; first < a.size(); first += kBins) {
      for (std::size_t bin = 0; bin < kBins; ++bin) {
        sums_a[bin] += a[first + bin];
        sums_b[bin] += b[first + bin];
        products[bin] += a[first + bin] * b[first + bin];
      }
    }
  }
  [[nodiscard]] double covariance(std::size_t bin) const {
    return products[bin] - (sums_a[bin] * sums_b[bin] / frames);
  }
  [[nodiscard]] double squared_mean(std::size_t bin) const {
    return sums_a[bin] * sums_b[bin] / frames;
  }

  double frames;
  std::array<float, kBins> sums_a{};
  std::array<float, kBins> sums_b{};
  std::array<float, kBins> products{};
};

double covariance(std::span<const float> a, std::span<const float> b) {
  const Moments moments(a, b);
  double sum = 0;
  for (std::size_t bin = 0; bin < kBins; ++bin) sum += moments.covariance(bin);
  return sum;
}

float correlation(std::span<const float> a, double own_covariance, std::span<const float> b) {
  const double scale = own_covariance * covariance(b, b);
  return scale > 0 ? static_cast<float>(covariance(a, b) / std::sqrt(scale)) : 0;
}

// Whether the spectrogram is stationary, as for silence, hiss or hum.
bool is_steady(std::span<const float> spectra) {
  const Moments moments(spectra, spectra);
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    if (moments.covariance(bin) > kSteady * moments.squared_mean(bin)) return false;
  }
  return true;
}

double dot(std::span<const float> a, std::span<const float> b) {
  return sum_in_lanes(a.size(), [&](auto i) { return a[i] * b[i]; });
}

}  // namespace

ChannelRouter::ChannelRouter(std::size_t channels, bool keeps_channels)
    : keeps_channels_(keeps_channels), channels_(channels), levels_(channels) {
  for (std::size_t number = 0; Channel& channel : channels_) {
    channel.spectra.resize((kLags + kComparedFrames) * kBins);
    channel.lag_scores.resize(channels * kLags);
    channel.is_silenced = !keeps_channels && number > 0;
    channel.track = number++;
  }
}

void ChannelRouter::route(Tracks& samples, bool is_last) {
  for (std::size_t number = 0; number < channels_.size(); ++number) {
    std::vector<float>& held = channels_[number].samples;
    held.insert(held.end(), samples[number].begin(), samples[number].end());
    samples[number].clear();
  }
  while (channels_.front().samples.size() >= (is_last ? 1 : 2 * kHopSamples)) {
    for (Channel& channel : channels_) {
      if (!has_started_) add_first_spectra(channel);
      add_spectra(channel, kHopSamples);
    }
    mix_hop(samples);
    has_started_ = true;
  }
}

// Fills the history with the first hop. After a silent history, any noise would look like a signal.
void ChannelRouter::add_first_spectra(Channel& channel) {
  for (std::size_t frames = 0; frames < kLags + kComparedFrames; frames += kHopFrames) {
    add_spectra(channel, 0);
  }
}

// Low bins are attenuated, or a bass line or rumble would dominate. Past the recording's end, the
// previous hop's spectra are repeated.
void ChannelRouter::add_spectra(Channel& channel, std::size_t first_sample) {
  constexpr float kFullBin = 16;
  // Leaked: a static Transcriber may use it at exit.
  static const auto* const spectrum = new Spectrum;
  const auto rest =
      std::span(channel.samples).subspan(std::min(first_sample, channel.samples.size()));
  std::vector<float> hop(kHopSamples);
  std::ranges::copy(rest.first(std::min(rest.size(), kHopSamples)), hop.begin());
  std::array<const float*, kHopFrames> starts{};
  for (std::size_t i = 0; i < kHopFrames; ++i) starts[i] = &hop[i * Spectrum::kTaps];
  std::vector<float> magnitudes(kHopFrames * Spectrum::kBins);
  (*spectrum)(cpu_, starts, magnitudes.data());
  auto next = std::copy(channel.spectra.begin() + (kHopFrames * kBins), channel.spectra.end(),
                        channel.spectra.begin());
  for (std::size_t i = 0; i < std::min(kHopFrames, rest.size() / Spectrum::kTaps); ++i) {
    for (std::size_t bin = 0; bin < kBins; ++bin) {
      *next++ =
          magnitudes[(i * Spectrum::kBins) + bin] * std::min(static_cast<float>(bin), kFullBin);
    }
  }
}

ChannelRouter::Level ChannelRouter::level_of(std::span<const float> spectra) {
  const auto signal_of = [](const Moments& moments) {
    double sum = 0;
    for (std::size_t bin = 0; bin < kBins; ++bin) {
      sum += std::max(0.0, moments.covariance(bin) - (kNoiseVariance * moments.squared_mean(bin)));
    }
    return sum;
  };
  const auto now = compared(spectra);
  Level level{.lasting = signal_of({spectra, spectra}), .signal = signal_of({now, now})};
  if (level.signal == 0) return level;
  level.reliability = level.signal / covariance(now, now);
  level.clarity = level.signal / dot(now, now);
  return level;
}

// Any two voices correlate briefly at some lag, so only the recently best lag counts. Noise in one
// channel lowers the correlation by a known factor, and the threshold is lowered to match.
bool ChannelRouter::is_copy(std::size_t channel, std::size_t of) {
  constexpr float kMemory = 0.95F;
  const auto own = compared(channels_[channel].spectra);
  const double spread = covariance(own, own);
  const auto fit_at = [&](std::size_t lag) {
    return correlation(own, spread, compared(channels_[of].spectra, lag));
  };
  const auto [worse, better] = std::minmax(levels_[channel].reliability, levels_[of].reliability);
  const double threshold = std::min<double>(
      channels_[channel].track == channels_[of].track ? kCopyOffCorrelation : 1,
      kCopyOnCorrelation * (worse > 0 ? std::sqrt(std::max(worse / better, kLeak)) : 1));
  if (fit_at(0) >= threshold) return true;
  if (is_steady(own)) return false;
  const auto fits = std::span(channels_[channel].lag_scores).subspan(of * kLags, kLags);
  for (std::size_t lag = 0; lag < kLags; ++lag) fits[lag] = (kMemory * fits[lag]) + fit_at(lag);
  return fit_at(std::ranges::max_element(fits) - fits.begin()) >= threshold;
}

// Groups the channels that carry the same sound. Each group starts with its loudest channel.
std::vector<std::vector<std::size_t>> ChannelRouter::find_groups() {
  std::vector<std::size_t> order(channels_.size());
  std::iota(order.begin(), order.end(), 0);
  for (const std::size_t number : order) levels_[number] = level_of(channels_[number].spectra);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t each) { return levels_[each].lasting; });
  std::vector<std::vector<std::size_t>> groups;
  for (const std::size_t number : order) {
    const auto group = std::ranges::find_if(
        groups, [&](const auto& members) { return is_copy(number, members.front()); });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(number);
  }
  return groups;
}

// A sound stays in its track while it lasts, so that no word is split. A new sound takes the first
// track that is neither a leak nor much noisier, so that ordinary stereo fills one track.
std::size_t ChannelRouter::track_for(std::span<const std::size_t> group) const {
  const Level& loudest = levels_[group.front()];
  const std::size_t last = channels_[group.front()].track;
  const auto was_there = [&](std::size_t number) { return channels_[number].track == last; };
  const bool has_faded = levels_[last].lasting < kLeak * kLeak * loudest.lasting;
  if (!has_faded && std::ranges::count(group, last) > 0 && std::ranges::all_of(group, was_there))
    return last;
  double best_clarity = 0;
  for (const std::size_t number : group)
    best_clarity = std::max(best_clarity, levels_[number].clarity);
  return std::ranges::min(group, {}, [&](std::size_t number) {
    return std::tuple(levels_[number].signal < kLeak * loudest.signal,
                      2 * levels_[number].clarity < best_clarity, number);
  });
}

// Each channel's weight in the group's track. A copy is weighted by its waveform's correlation with
// the track's own channel, so one in opposite phase is inverted, and a delayed or noisy one is left
// out. If the track's channel has dropped out, the loudest is the reference instead.
std::vector<float> ChannelRouter::mix_weights(std::span<const std::size_t> group,
                                              std::size_t track) const {
  const auto product = [&](std::size_t a, std::size_t b) {
    const std::span<const float> samples = channels_[a].samples;
    return dot(samples.first(std::min(samples.size(), 2 * kHopSamples)), channels_[b].samples);
  };
  const std::size_t loudest =
      std::ranges::max(group, {}, [&](std::size_t number) { return product(number, number); });
  const bool has_dropped_out = product(track, track) < kLeak * kLeak * product(loudest, loudest);
  const std::size_t lead = has_dropped_out ? loudest : track;
  std::vector<float> weights(channels_.size());
  weights[lead] = 1;
  const double power = product(lead, lead);
  if (power == 0) return weights;
  double total = 0;
  for (const std::size_t number : group) {
    const double gain = product(lead, number) / power;
    const double clarity = levels_[number].clarity;
    const double share = clarity < levels_[lead].clarity ? clarity / levels_[lead].clarity : 1;
    weights[number] = static_cast<float>(gain * std::pow(share, 4));
    total += gain * weights[number];
  }
  for (float& weight : weights) weight /= static_cast<float>(total);
  return weights;
}

// Returns the mix weights as [track][channel].
ChannelRouter::Tracks ChannelRouter::choose_weights() {
  Tracks weights(channels_.size(), std::vector<float>(channels_.size()));
  for (const std::vector<std::size_t>& group : find_groups()) {
    const std::size_t track = track_for(group);
    for (const std::size_t number : group) {
      Channel& channel = channels_[number];
      const bool is_leak = levels_[number].lasting < kLeak * levels_[group.front()].lasting;
      if (group.size() > 1) {
        channel.is_silenced = keeps_channels_ ? is_leak : number != track;
      } else if (!is_steady(compared(channel.spectra))) {  // A pause changes nothing.
        channel.is_silenced = false;
      }
      channel.track = track;
      weights[number][number] = channel.is_silenced ? 0 : 1;
    }
    if (!keeps_channels_ && group.size() > 1) weights[track] = mix_weights(group, track);
  }
  return weights;
}

// The weights are crossfaded over a few milliseconds to avoid clicks.
void ChannelRouter::mix_hop(Tracks& out) {
  constexpr std::size_t kFade = Spectrum::kTaps;
  const std::size_t count = std::min(kHopSamples, channels_.front().samples.size());
  Tracks weights = choose_weights();
  for (std::size_t track = 0; track < out.size(); ++track) {
    out[track].resize(out[track].size() + count);
    const std::span<float> mix = std::span(out[track]).last(count);
    const std::vector<float>& before = has_started_ ? channels_[track].weights : weights[track];
    for (std::size_t number = 0; number < channels_.size(); ++number) {
      const float weight = weights[track][number];
      const float change = weight - before[number];
      if (weight == 0 && change == 0) continue;
      const std::vector<float>& samples = channels_[number].samples;
      for (std::size_t i = 0; i < count; ++i) mix[i] += weight * samples[i];
      for (std::size_t i = 0; i < std::min(count, kFade); ++i) {
        mix[i] -= change * samples[i] * static_cast<float>(kFade - i) / kFade;
      }
    }
    channels_[track].weights = std::move(weights[track]);
  }
  for (Channel& channel : channels_) {
    channel.samples.erase(channel.samples.begin(),
                          channel.samples.begin() + static_cast<std::ptrdiff_t>(count));
  }
}

}  // namespace pinna::vad

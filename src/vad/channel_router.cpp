#include "vad/channel_router.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "kernels/spectrum.hpp"

namespace pinna::vad {
namespace {

using kernels::Spectrum;

constexpr std::size_t kBins = 64;  // Up to 4 kHz, which a telephone has too.
// In spectra of 16 ms: a decision's length, what it looks at, and the longest delay of an echo.
constexpr std::size_t kDecided = 16;
constexpr std::size_t kCompared = 3 * kDecided;
constexpr std::size_t kLags = 32;
constexpr std::size_t kHopSamples = kDecided * Spectrum::kTaps;

// The correlation of two spectrograms. Two microphones in a room stay above it, and two voices that
// speak at once below.
constexpr float kAlike = 0.68F;
// The share of the loudest copy's power under which another is a leak.
constexpr double kLeak = 0.1;
// A bin's variance over its squared mean. Steady noise has 0.27.
constexpr float kSteady = 0.6F;

// The compared spectra, `lag` frames earlier.
std::span<const float> compared(std::span<const float> spectra, std::size_t lag = 0) {
  return spectra.subspan((kLags - lag) * kBins, kCompared * kBins);
}

// For each bin, over time.
struct Moments {
  Moments(std::span<const float> a, std::span<const float> b) {
    for (std::size_t first = 0; first < a.size(); first += kBins) {
      for (std::size_t bin = 0; bin < kBins; ++bin) {
        sums_a[bin] += a[first + bin];
        sums_b[bin] += b[first + bin];
        products[bin] += a[first + bin] * b[first + bin];
      }
    }
  }
  [[nodiscard]] double covariance(std::size_t bin) const {
    return products[bin] - (sums_a[bin] * sums_b[bin] / kCompared);
  }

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

// Such as silence, hiss or hum.
bool is_steady(std::span<const float> spectra) {
  const Moments moments(spectra, spectra);
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    const double squared_mean = moments.sums_a[bin] * moments.sums_a[bin] / kCompared;
    if (moments.covariance(bin) > kSteady * squared_mean) return false;
  }
  return true;
}

double dot(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F);
}

}  // namespace

ChannelRouter::ChannelRouter(std::size_t channels, bool keeps_channels)
    : keeps_channels_(keeps_channels), channels_(channels), powers_(channels) {
  for (std::size_t number = 0; Channel& channel : channels_) {
    channel.spectra.resize((kLags + kCompared) * kBins);
    channel.lag_fits.resize(channels * kLags);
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
      if (!has_started_) add_spectra(channel, 0);
      add_spectra(channel, kHopSamples);
    }
    mix_hop(samples);
    has_started_ = true;
  }
}

// Low bins are turned down, or a bass line or a rumble would decide.
void ChannelRouter::add_spectra(Channel& channel, std::size_t first_sample) {
  constexpr float kFullBin = 16;
  static const auto* const spectrum =
      new Spectrum;  // A static Transcriber may outlive it otherwise.
  const auto rest =
      std::span(channel.samples).subspan(std::min(first_sample, channel.samples.size()));
  std::vector<float> hop(kHopSamples);
  std::ranges::copy(rest.first(std::min(rest.size(), kHopSamples)), hop.begin());
  std::array<const float*, kDecided> starts{};
  for (std::size_t i = 0; i < kDecided; ++i) starts[i] = &hop[i * Spectrum::kTaps];
  std::vector<float> magnitudes(kDecided * Spectrum::kBins);
  (*spectrum)(cpu_, starts, magnitudes.data());
  auto next = std::shift_left(channel.spectra.begin(), channel.spectra.end(), kDecided * kBins);
  for (std::size_t i = 0; i < kDecided; ++i) {
    for (std::size_t bin = 0; bin < kBins; ++bin) {
      *next++ =
          magnitudes[(i * Spectrum::kBins) + bin] * std::min(static_cast<float>(bin), kFullBin);
    }
  }
}

// Some delay would fit any two voices for a moment, so only the one that has fitted of late counts.
bool ChannelRouter::is_copy(std::size_t channel, std::size_t of) {
  constexpr float kMemory = 0.95F;
  const auto own = compared(channels_[channel].spectra);
  const double spread = covariance(own, own);
  const auto fit_at = [&](std::size_t lag) {
    return correlation(own, spread, compared(channels_[of].spectra, lag));
  };
  if (fit_at(0) >= kAlike) return true;
  if (is_steady(own)) return false;
  const auto fits = std::span(channels_[channel].lag_fits).subspan(of * kLags, kLags);
  for (std::size_t lag = 0; lag < kLags; ++lag) fits[lag] = (kMemory * fits[lag]) + fit_at(lag);
  return fit_at(std::ranges::max_element(fits) - fits.begin()) >= kAlike;
}

// Each is of the channels with one sound, and starts with the loudest.
std::vector<std::vector<std::size_t>> ChannelRouter::find_groups() {
  std::vector<std::size_t> order(channels_.size());
  std::iota(order.begin(), order.end(), 0);
  for (const std::size_t number : order) {
    powers_[number] = dot(channels_[number].spectra, channels_[number].spectra);
  }
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t each) { return powers_[each]; });
  std::vector<std::vector<std::size_t>> groups;
  for (const std::size_t number : order) {
    const auto group = std::ranges::find_if(
        groups, [&](const auto& members) { return is_copy(number, members.front()); });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(number);
  }
  return groups;
}

// A sound stays in its track while it lasts, so that no word is torn in two. A new one takes the
// first track that is no leak, so that ordinary stereo fills one track.
std::size_t ChannelRouter::track_for(std::span<const std::size_t> group) const {
  const std::size_t last = channels_[group.front()].track;
  const auto was_there = [&](std::size_t number) { return channels_[number].track == last; };
  const bool has_faded = powers_[last] < kLeak * kLeak * powers_[group.front()];
  if (!has_faded && std::ranges::count(group, last) > 0 && std::ranges::all_of(group, was_there))
    return last;
  return std::ranges::min(group, {}, [&](std::size_t number) {
    return std::pair(powers_[number] < kLeak * powers_[group.front()], number);
  });
}

// [track][channel]. A copy counts by how its waveform follows that of the track's own channel, so
// one in opposite phase is turned round, and a late one is left out.
ChannelRouter::Tracks ChannelRouter::choose_weights() {
  Tracks weights(channels_.size(), std::vector<float>(channels_.size()));
  for (const std::vector<std::size_t>& group : find_groups()) {
    const std::size_t track = track_for(group);
    for (const std::size_t number : group) {
      Channel& channel = channels_[number];
      const bool is_leak = powers_[number] < kLeak * powers_[group.front()];
      if (group.size() > 1) {
        channel.is_silenced = keeps_channels_ ? is_leak : number != track;
      } else if (!is_steady(compared(channel.spectra))) {  // A pause changes nothing.
        channel.is_silenced = false;
      }
      channel.track = track;
      weights[number][number] = channel.is_silenced ? 0 : 1;
    }
    if (keeps_channels_ || group.size() == 1) continue;
    const auto ahead = [&](std::size_t number) {
      const std::span<const float> samples = channels_[number].samples;
      return samples.first(std::min(samples.size(), 2 * kHopSamples));
    };
    const double power = dot(ahead(track), ahead(track));
    if (power == 0) continue;
    std::vector<float>& own = weights[track];
    for (const std::size_t number : group) {
      own[number] = static_cast<float>(dot(ahead(track), ahead(number)) / power);
    }
    const auto total = static_cast<float>(dot(own, own));
    for (float& weight : own) weight /= total;
  }
  return weights;
}

// The weights change over a few milliseconds, which makes no click.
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

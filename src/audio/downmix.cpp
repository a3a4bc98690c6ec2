#include "audio/downmix.hpp"

#include <algorithm>
#include <cmath>

namespace pinna::audio {

void Downmix::into_first(Tracks& channels) {
  phases_.resize(channels.size());
  std::vector<float>& mix = channels.front();
  for (std::size_t number = 1; number < channels.size(); ++number) {
    const std::vector<float>& channel = channels[number];
    Phase& phase = phases_[number];
    for (std::size_t i = 0; i < mix.size(); ++i) {
      phase.product += mix[i] * channel[i];
      phase.mix_energy += mix[i] * mix[i];
      phase.channel_energy += channel[i] * channel[i];
    }
    const bool opposed = phase.product < -0.5 * std::sqrt(phase.mix_energy * phase.channel_energy);
    const float sign = opposed ? -1 : 1;
    for (std::size_t i = 0; i < mix.size(); ++i) mix[i] += sign * channel[i];
  }
  const float share = 1 / static_cast<float>(channels.size());
  for (float& sample : mix) sample *= share;
}

void Downmix::around_centre(Tracks& channels, std::size_t centre, int rate) {
  constexpr double kLeastGain = 0.125;
  constexpr double kFaintCentre = 1e-3;  // Of the others' power. There, they are at half.
  constexpr double kSilence = 1e-20;
  const std::vector<float> dialogue = std::move(channels[centre]);
  channels.erase(channels.begin() + static_cast<std::ptrdiff_t>(centre));
  const double mean_to_level = std::sqrt(channels.size());  // For channels that are unrelated.
  into_first(channels);
  channels.resize(1);
  const double pace = 4.0 / rate;
  for (std::size_t i = 0; float& sample : channels.front()) {
    const double own = dialogue[i++];
    const double others = mean_to_level * sample;
    centre_power_ += pace * ((own * own) + (kSilence * kFaintCentre) - centre_power_);
    others_power_ += pace * ((others * others) + kSilence - others_power_);
    const double gain = others_power_ / (others_power_ + (centre_power_ / kFaintCentre));
    sample = static_cast<float>((own + (std::max(gain, kLeastGain) * others)) / 2);
  }
}

}  // namespace pinna::audio

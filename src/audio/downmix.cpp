#include "audio/downmix.hpp"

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

}  // namespace pinna::audio

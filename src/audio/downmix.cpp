#include "audio/downmix.hpp"

namespace pinna::audio {

void Downmix::into_first(Tracks& channels, int rate) {
  phases_.resize(channels.size());
  const double memory = 1 - (4.0 / rate);
  std::vector<float>& mix = channels.front();
  for (std::size_t number = 1; number < channels.size(); ++number) {
    auto& [product, power] = phases_[number];
    for (std::size_t i = 0; const double sample : channels[number]) {
      product = (memory * product) + (mix[i] * sample);
      power = (memory * power) + (sample * sample);
      mix[i++] += static_cast<float>(product < -power / 2 ? -sample : sample);
    }
  }
  if (channels.size() == 1) return;
  for (float& sample : mix) sample /= static_cast<float>(channels.size());
}

}  // namespace pinna::audio

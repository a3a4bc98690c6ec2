#include "speakers/distinctness.hpp"

#include <algorithm>
#include <cmath>

namespace pinna::speakers {

// People mostly take over at a pause, whereas noise and music begin anywhere.
Distinctness::Distinctness(const Groups& groups, Members voices, const Labels& labels)
    : groups_(groups), changes_(groups.size() * groups.size()) {
  constexpr double kWithinSpeech = 0.5;
  std::vector<std::size_t> last_heard(groups.size());  // Voices count from 1.
  for (std::size_t i = 0; i < voices.size(); ++i) {
    const std::size_t to = labels[i];
    for (std::size_t from = 0; i > 0 && labels[i - 1] != to && from < groups.size(); ++from) {
      if (last_heard[from] <= last_heard[to]) continue;
      const bool interrupts = from == labels[i - 1] && voices[i]->goes_on_from(*voices[i - 1]);
      changes_[(from * groups.size()) + to] += interrupts ? kWithinSpeech : 1;
    }
    last_heard[to] = i + 1;
  }
}

// Any voice can be divided into two groups, so they must be further apart than one person's speech
// gets. The terms were fitted to real conversations, and are in units of `between_speakers`.
double Distinctness::operator()(std::size_t a, std::size_t b) const {
  const double unit = groups_.traits().between_speakers;
  const double changes = changes_[(a * groups_.size()) + b] + changes_[(b * groups_.size()) + a];
  const double seconds = std::min(groups_.evidence(a), groups_.evidence(b));
  const double share = seconds / (groups_.evidence(a) + groups_.evidence(b));
  // A voice changes slowly, so its early and late parts differ.
  const double by_drift = 0.5 / std::max(changes, 0.5);
  // A few seconds are a poor sample of a voice.
  const double by_chance = 1.8 / seconds;
  // However much speech there is, one person's sounds differ by this much.
  const double by_voice = std::max(0.45 + by_drift + by_chance, 0.7);
  // Music or noise moves an embedding.
  const double by_noise =
      0.6 * std::max(std::abs(groups_.noise(a) - groups_.noise(b)) - 0.04, 0.0) / unit;
  // Where the other people sound very different, a small difference means less.
  const double by_company = 0.07 * separation_from_others(a, b) / unit;
  // Much speech has more odd moments to make a small group of.
  const double balance = std::pow(4 * share * (1 - share), 0.25);
  const double by_segmentation = 0.45 * groups_.cannot_link(a, b);
  return balance * ((groups_.separation(a, b) / unit) + by_segmentation) /
         (by_voice + by_noise + by_company);
}

// To the nearest third group that is not much smaller, or 0 if there is none.
double Distinctness::separation_from_others(std::size_t a, std::size_t b) const {
  const double least = std::min(groups_.evidence(a), groups_.evidence(b)) / 2;
  double nearest = HUGE_VAL;
  for (std::size_t other = 0; other < groups_.size(); ++other) {
    if (other == a || other == b || groups_.evidence(other) < least) continue;
    nearest = std::min({nearest, groups_.separation(a, other), groups_.separation(b, other)});
  }
  return nearest < HUGE_VAL ? std::max(nearest, 0.0) : 0;
}

}  // namespace pinna::speakers

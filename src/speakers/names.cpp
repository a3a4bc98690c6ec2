#include "speakers/names.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "base/strings.hpp"

namespace pinna::speakers {

void grant(std::vector<Claim> claims, std::span<Speaker> speakers) {
  std::ranges::stable_sort(claims, std::greater(), &Claim::strength);
  for (const auto& [strength, speaker, name] : claims) {
    if (speaker->name.empty() && std::ranges::count(speakers, name, &Speaker::name) == 0)
      speaker->name = name;
  }
}

// The mean of a few clips still has their own sounds in it, which lowers every cosine. That is made
// up for, so that one threshold holds for any amount of speech, but not for very little.
std::vector<Claim> claims_to_samples(std::span<Speaker> speakers, std::span<const Voice> voices,
                                     const Labels& labels, const DiarizationOptions& diarization) {
  constexpr double kSecondsForClip = 1.8;
  constexpr double kLeastSeconds = 3;
  constexpr double kChance = 0.2;  // In units of `between_speakers`.
  const Traits& traits = diarization.traits;
  std::vector<double> seconds(speakers.size());
  std::vector<double> with_treble(speakers.size());
  for (std::size_t i = 0; i < voices.size(); ++i) {
    seconds[labels[i]] += voices[i].evidence;
    if (voices[i].has_treble) with_treble[labels[i]] += voices[i].evidence;
  }
  std::vector<Claim> claims;
  for (std::size_t i = 0; i < speakers.size(); ++i) {
    const double clips = std::max(seconds[i], kLeastSeconds) / kSecondsForClip;
    const double gain = std::sqrt(1 + (((1 / traits.within_speaker) - 1) / clips));
    double needed =
        2 * with_treble[i] > seconds[i] ? traits.known_speaker : traits.known_on_telephone;
    // One room and microphone make voices alike, and the other speakers show by how much.
    for (std::size_t other = 0; other < speakers.size(); ++other) {
      if (other != i)
        needed = std::max(needed, gain * dot(speakers[i].voice, speakers[other].voice));
    }
    for (const Speaker& known : diarization.known) {
      const double spare = (gain * dot(speakers[i].voice, known.voice)) - needed;
      claims.push_back({spare / (kChance * traits.between_speakers), &speakers[i], known.name});
    }
  }
  return claims;
}

void grant_undisputed(std::span<const Claim> claims) {
  for (const Claim& claim : claims) {
    const auto disputes = [&](const Claim& other) {
      return (other.speaker == claim.speaker) != (other.name == claim.name) &&
             other.strength > claim.strength - 1;
    };
    if (claim.strength >= 0 && std::ranges::none_of(claims, disputes))
      claim.speaker->name = claim.name;
  }
}

std::string numbered_name(int& next, const DiarizationOptions& diarization) {
  while (true) {
    std::string name = concat("SPEAKER_", std::setfill('0'), std::setw(2), next++);
    if (std::ranges::count(diarization.known, name, &Speaker::name) == 0) return name;
  }
}

}  // namespace pinna::speakers

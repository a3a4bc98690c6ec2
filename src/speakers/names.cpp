#include "speakers/names.hpp"

#include <algorithm>
#include <iomanip>

#include "base/strings.hpp"
#include "speakers/groups.hpp"

namespace pinna::speakers {

void grant(std::vector<Claim> claims, std::span<Speaker> speakers) {
  std::ranges::stable_sort(claims, std::greater(), &Claim::strength);
  for (const auto& [strength, speaker, name] : claims) {
    if (speaker->name.empty() && std::ranges::count(speakers, name, &Speaker::name) == 0)
      speaker->name = name;
  }
}

void name_known(std::span<Speaker> speakers, const DiarizationOptions& diarization) {
  std::vector<Claim> claims;
  for (Speaker& speaker : speakers) {
    for (const Speaker& known : diarization.known) {
      const double cosine = dot(speaker.voice, known.voice);
      if (cosine >= diarization.traits.known_speaker)
        claims.push_back({cosine, &speaker, known.name});
    }
  }
  grant(std::move(claims), speakers);
}

std::string numbered_name(int& next, const DiarizationOptions& diarization) {
  while (true) {
    std::string name = concat("SPEAKER_", std::setfill('0'), std::setw(2), next++);
    if (std::ranges::count(diarization.known, name, &Speaker::name) == 0) return name;
  }
}

}  // namespace pinna::speakers

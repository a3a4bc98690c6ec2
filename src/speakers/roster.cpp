#include "speakers/roster.hpp"

#include <algorithm>
#include <map>

#include "speakers/clustering.hpp"
#include "speakers/names.hpp"
#include "speakers/turns.hpp"

namespace pinna::speakers {

std::vector<Turn> Roster::add(Voices voices, const DiarizationOptions& diarization,
                              bool tracks_are_lines) {
  if (voices.empty())
    return names_.empty() ? std::vector<Turn>() : std::vector{Turn{0, 0, names_.back()}};
  put_in_order(voices);
  std::ranges::move(voices, std::back_inserter(voices_));
  auto [labels, speakers] = cluster_so_far(voices_, diarization, tracks_are_lines);
  recall_names(speakers, labels, diarization);
  std::vector<Turn> pieces;
  for (std::size_t i = names_.size(); i < voices_.size(); ++i) {
    std::string& name = speakers[labels[i]].name;
    if (name.empty()) name = new_name(speakers, diarization);
    if (std::ranges::count(given_, name) == 0) given_.push_back(name);
    names_.push_back(name);
    for (const auto& [start, end] : voices_[i].times) pieces.push_back({start, end, name});
  }
  forget_oldest();
  return joined(std::move(pieces));
}

// A sample's name outlasts a narrow miss, but not a voice that turns out to be someone else's.
void Roster::recall_names(std::span<Speaker> speakers, const Labels& labels,
                          const DiarizationOptions& diarization) const {
  std::map<std::pair<std::size_t, std::string_view>, double> seconds;
  for (std::size_t i = 0; i < names_.size(); ++i)
    seconds[{labels[i], names_[i]}] += voices_[i].evidence;
  std::vector<Claim> claims;
  claims.reserve(seconds.size());
  for (const auto& [pair, sum] : seconds)
    claims.push_back({sum, &speakers[pair.first], pair.second});
  const std::vector<Claim> fits = claims_to_samples(speakers, voices_, labels, diarization);
  std::erase_if(claims, [&](const Claim& claim) {
    const auto is_near = [&](const Claim& fit) {
      return fit.speaker == claim.speaker && fit.name == claim.name && fit.strength > -1;
    };
    return std::ranges::count(fits, claim.name, &Claim::name) > 0 &&
           std::ranges::none_of(fits, is_near);
  });
  grant(std::move(claims), speakers);
}

// At the limit of speakers, a number is used again that no cluster has now.
std::string Roster::new_name(std::span<const Speaker> speakers,
                             const DiarizationOptions& diarization) {
  const auto free = std::ranges::find_if(given_, [&](const std::string& name) {
    return std::ranges::count(speakers, name, &Speaker::name) == 0 &&
           std::ranges::count(diarization.known, name, &Speaker::name) == 0;
  });
  const bool reuses = given_.size() >= diarization.max_speakers && free != given_.end();
  return reuses ? *free : numbered_name(next_number_, diarization);
}

// Whoever has the most voices loses one, so that a rare speaker is still known after hours. But the
// few voices of a laugh or a passer-by go first once they are old, or such names would crowd others
// out.
void Roster::forget_oldest() {
  constexpr std::size_t kRemembered = 384;
  constexpr std::ptrdiff_t kFew = 12;
  constexpr double kOldSeconds = 1800;
  const auto count = [&](const std::string& name) { return std::ranges::count(names_, name); };
  while (voices_.size() > kRemembered) {
    const double old = voices_.back().heard.end - kOldSeconds;
    std::size_t gone = 0;
    while (voices_[gone].heard.end < old && count(names_[gone]) > kFew) ++gone;
    auto name = names_.begin() + static_cast<std::ptrdiff_t>(gone);
    if (voices_[gone].heard.end >= old)
      name = std::ranges::find(names_, *std::ranges::max_element(given_, {}, count));
    voices_.erase(voices_.begin() + (name - names_.begin()));
    names_.erase(name);
  }
}

}  // namespace pinna::speakers

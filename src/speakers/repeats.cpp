#include "speakers/repeats.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "speakers/groups.hpp"

namespace pinna::speakers {
namespace {

// Locality-sensitive hashes. Each says which of some components are above their mean.
std::vector<std::size_t> hashes_of(std::span<const float> embedding, std::span<const float> mean) {
  constexpr std::size_t kBits = 12;
  std::vector<std::size_t> hashes;
  for (std::size_t first = 0; first + kBits <= embedding.size(); first += kBits) {
    std::size_t hash = first;
    for (std::size_t k = first; k < first + kBits; ++k)
      hash = (2 * hash) + (embedding[k] > mean[k] ? 1 : 0);
    hashes.push_back(hash);
  }
  return hashes;
}

// Whether each voice is much more like an earlier one than a speaker's own clips usually are.
std::vector<bool> find_copies(std::span<const Voice> voices, const Traits& traits) {
  constexpr double kShareOfUsualDistance = 0.3;
  const double least_cosine = 1 - (kShareOfUsualDistance * (1 - traits.within_speaker));
  std::vector<float> mean(voices.front().embedding.size());
  for (const Voice& voice : voices) {
    for (std::size_t k = 0; k < mean.size(); ++k)
      mean[k] += voice.embedding[k] / static_cast<float>(voices.size());
  }
  std::unordered_map<std::size_t, std::size_t> latest;  // The last voice with each hash.
  std::vector<bool> is_copy(voices.size());
  for (std::size_t i = 0; i < voices.size(); ++i) {
    for (const std::size_t hash : hashes_of(voices[i].embedding, mean)) {
      const Voice& other = voices[std::exchange(latest.try_emplace(hash, i).first->second, i)];
      is_copy[i] =
          is_copy[i] || (overlap(other.heard, voices[i].heard) <= 0 && &other != &voices[i] &&
                         dot(other.embedding, voices[i].embedding) >= least_cosine);
    }
  }
  return is_copy;
}

}  // namespace

// Repeated sound may be cut into other clips, so a voice also goes if several around it are copies.
std::vector<const Voice*> without_repeats(std::span<const Voice> voices, const Traits& traits) {
  constexpr std::ptrdiff_t kReach = 4;
  constexpr std::ptrdiff_t kSeveral = 3;
  const std::vector<bool> is_copy = find_copies(voices, traits);
  std::vector<const Voice*> fresh;
  for (auto own = is_copy.begin(); const Voice& voice : voices) {
    const auto copies = std::count(own - std::min(kReach, own - is_copy.begin()),
                                   own + std::min(kReach + 1, is_copy.end() - own), true);
    if (fresh.empty() || (!*own && copies < kSeveral)) fresh.push_back(&voice);
    ++own;
  }
  return fresh;
}

}  // namespace pinna::speakers

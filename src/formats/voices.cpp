#include "formats/voices.hpp"

#include <map>
#include <set>
#include <utility>

namespace pinna::formats {
namespace {

// The longer another voice has waited, in milliseconds, the worse a break it may take over at.
bool gives_way(const Unit& next, std::int64_t waited) {
  constexpr std::int64_t kPatience = 1500;
  if (waited <= 0) return false;
  if (next.starts_cue || waited > 3 * kPatience) return true;
  return next.break_cost <= (waited > kPatience ? break_cost::kPlain : break_cost::kClause);
}

}  // namespace

std::vector<Unit> units_in_turn(const Transcript& transcript) {
  std::map<std::pair<int, std::size_t>, std::vector<TimedWord>> by_voice;
  for (TimedWord& word : timed_words(transcript)) {
    by_voice[{word.channel, word.layer}].push_back(std::move(word));
  }
  std::vector<std::vector<Unit>> voices;
  std::set<std::pair<std::int64_t, std::size_t>> waiting;  // Each voice, by its next unit's start.
  for (auto& [voice, words] : by_voice) {
    voices.push_back(units_of(std::move(words), transcript.language));
    if (!voices.back().empty()) waiting.emplace(voices.back().front().start, voices.size() - 1);
  }
  if (voices.size() == 1) return std::move(voices.front());

  std::vector<Unit> shown;
  std::vector<std::size_t> positions(voices.size());
  while (!waiting.empty()) {
    const std::size_t voice = waiting.extract(waiting.begin()).value().second;
    std::vector<Unit>& units = voices[voice];
    std::size_t& next = positions[voice];
    units[next].starts_cue = true;
    do {
      shown.push_back(std::move(units[next++]));
    } while (
        next < units.size() &&
        (waiting.empty() || !gives_way(units[next], units[next].start - waiting.begin()->first)));
    if (next < units.size()) waiting.emplace(units[next].start, voice);
  }
  return shown;
}

}  // namespace pinna::formats

#include "speakers/turns.hpp"

#include <algorithm>
#include <iomanip>
#include <map>

#include "base/strings.hpp"
#include "speakers/clustering.hpp"
#include "speakers/groups.hpp"

namespace pinna::speakers {
namespace {

// A speaker found in one track. `name` is empty until one is assigned.
struct TrackSpeaker {
  int channel = 0;
  std::vector<float> voice;
  std::vector<Interval> turns = {};
  std::string name = {};
};

// A short pause does not end a turn, unless another speaker talks in it.
std::vector<TrackSpeaker> find_in_track(Voices voices, int channel,
                                        const DiarizationOptions& diarization) {
  constexpr double kMaxPause = 0.5;
  std::ranges::stable_sort(voices, {}, [](const Voice& voice) {
    return voice.chunk.value_or(voice.times.front().start);
  });
  Clusters clusters = cluster(voices, diarization);
  std::vector<std::tuple<double, double, std::size_t>> pieces;
  for (std::size_t i = 0; i < voices.size(); ++i) {
    for (const auto& [start, end] : voices[i].times)
      pieces.emplace_back(start, end, clusters.of_voice[i]);
  }
  std::ranges::sort(pieces);
  std::vector<TrackSpeaker> found;
  found.reserve(clusters.voices.size());
  for (auto& voice : clusters.voices) found.push_back({channel, std::move(voice)});
  double last_end = 0;
  for (const auto& [start, end, speaker] : pieces) {
    std::vector<Interval>& turns = found[speaker].turns;
    const bool goes_on = !turns.empty() && start - turns.back().end <=
                                               (turns.back().end == last_end ? kMaxPause : 1e-3);
    if (!goes_on) turns.push_back({start, end});
    turns.back().end = std::max(turns.back().end, end);
    last_end = std::max(last_end, end);
  }
  std::erase_if(found, [](const TrackSpeaker& each) { return each.turns.empty(); });
  return found;
}

// Matches the most similar pairs first, and uses each name once per track. An enrolment sample is
// shorter than a recording and usually from another day, so the similarity threshold is lower.
void match_known_speakers(std::vector<TrackSpeaker>& found, const DiarizationOptions& diarization) {
  const double least = 1 - (1.5 * (1 - diarization.traits.same_speaker));
  std::multimap<float, std::pair<TrackSpeaker*, const Speaker*>, std::greater<>> pairs;
  for (TrackSpeaker& each : found) {
    for (const Speaker& known : diarization.known)
      pairs.emplace(dot(each.voice, known.voice), std::pair(&each, &known));
  }
  for (const auto& [likeness, pair] : pairs) {
    const auto& [each, known] = pair;
    if (likeness >= least && each->name.empty() &&
        std::ranges::count(found, known->name, &TrackSpeaker::name) == 0)
      each->name = known->name;
  }
}

void number_the_rest(std::vector<TrackSpeaker>& found, const DiarizationOptions& diarization) {
  for (int number = 0; TrackSpeaker& each : found) {
    while (each.name.empty()) {
      each.name = concat("SPEAKER_", std::setfill('0'), std::setw(2), number++);
      if (std::ranges::count(diarization.known, each.name, &Speaker::name) > 0) each.name.clear();
    }
  }
}

}  // namespace

void add_turns(std::vector<Voices> tracks, bool are_channels, const DiarizationOptions& diarization,
               Transcript& transcript) {
  std::vector<TrackSpeaker> all;
  for (int channel = 0; Voices& voices : tracks) {
    std::vector<TrackSpeaker> found =
        find_in_track(std::move(voices), are_channels ? ++channel : 0, diarization);
    match_known_speakers(found, diarization);
    if (diarization.min_speakers > 1 && found.size() < diarization.min_speakers) {
      transcript.warnings.push_back(concat("there is too little speech for ",
                                           diarization.min_speakers, " speakers",
                                           are_channels ? concat(" in channel ", channel) : ""));
    }
    std::ranges::move(found, std::back_inserter(all));
  }
  std::ranges::stable_sort(all, {},
                           [](const TrackSpeaker& each) { return each.turns.front().start; });
  number_the_rest(all, diarization);
  for (const Speaker& known : diarization.known) {
    if (std::ranges::count(all, known.name, &TrackSpeaker::name) > 0) continue;
    const std::string warning = "no speaker has the voice of " + known.name;
    if (std::ranges::count(transcript.warnings, warning) == 0)
      transcript.warnings.push_back(warning);
  }
  std::vector<Turn>& turns = transcript.turns.emplace();
  for (TrackSpeaker& each : all) {
    for (const auto& [start, end] : each.turns)
      turns.push_back({start, end, each.name, each.channel});
    if (std::ranges::count(transcript.speakers, each.name, &Speaker::name) > 0) continue;
    transcript.speakers.push_back({each.name, std::move(each.voice)});
  }
  std::ranges::stable_sort(turns, {}, &Turn::start);
}

}  // namespace pinna::speakers

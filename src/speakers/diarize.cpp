#include "speakers/diarize.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/strings.hpp"
#include "speakers/clustering.hpp"
#include "speakers/labels.hpp"
#include "speakers/names.hpp"
#include "speakers/turns.hpp"

namespace pinna::speakers {
namespace {

struct Found {
  Speaker speaker;
  std::vector<Turn> pieces = {};  // Without the name.
  double start = HUGE_VAL;
};

// `channel` is 0 unless the voices are those of one split channel.
void find_speakers(Voices voices, int channel, const DiarizationOptions& diarization,
                   std::vector<Found>& all, std::vector<std::string>& warnings) {
  put_in_order(voices);
  Clusters clusters = cluster(voices, diarization);
  const std::size_t first = all.size();
  for (Speaker& speaker : clusters.speakers) all.push_back({std::move(speaker)});
  for (std::size_t i = 0; i < voices.size(); ++i) {
    Found& found = all[first + clusters.of_voice[i]];
    for (const auto& [start, end] : voices[i].times)
      found.pieces.push_back({start, end, "", static_cast<int>(voices[i].track) + 1});
    found.start = std::min(found.start, voices[i].times.front().start);
  }
  if (diarization.min_speakers > 1 && all.size() - first < diarization.min_speakers) {
    warnings.push_back(concat("there is too little speech for ", diarization.min_speakers,
                              " speakers", channel > 0 ? concat(" in channel ", channel) : ""));
  }
}

void warn_of_absent(const DiarizationOptions& diarization, Transcript& transcript) {
  for (const Speaker& known : diarization.known) {
    const std::string warning = "no speaker clearly has the voice of " + known.name;
    if (std::ranges::count(transcript.speakers, known.name, &Speaker::name) == 0 &&
        std::ranges::count(transcript.warnings, warning) == 0)
      transcript.warnings.push_back(warning);
  }
}

// Words of a track in which no voice was found get the speakers of the first track that has some.
void move_to_tracks_with_turns(std::span<const Turn> turns, std::vector<Segment>& segments) {
  std::set<int> tracks;
  for (const Turn& turn : turns) tracks.insert(turn.channel);
  for (Segment& segment : segments) {
    if (!tracks.empty() && !tracks.contains(segment.channel)) segment.channel = *tracks.begin();
  }
}

}  // namespace

void diarize(std::vector<Voices> tracks, bool splits_channels,
             const DiarizationOptions& diarization, Transcript& transcript) {
  std::vector<Found> all;
  if (splits_channels) {
    for (int channel = 0; Voices& voices : tracks)
      find_speakers(std::move(voices), ++channel, diarization, all, transcript.warnings);
  } else {
    Voices together;
    for (Voices& voices : tracks) std::ranges::move(voices, std::back_inserter(together));
    find_speakers(std::move(together), 0, diarization, all, transcript.warnings);
  }
  std::ranges::stable_sort(all, {}, &Found::start);
  std::vector<Turn> turns;
  for (int number = 0; auto& [speaker, pieces, start] : all) {
    if (speaker.name.empty()) speaker.name = numbered_name(number, diarization);
    for (Turn& piece : pieces) turns.emplace_back(std::move(piece)).speaker = speaker.name;
    if (std::ranges::count(transcript.speakers, speaker.name, &Speaker::name) == 0)
      transcript.speakers.push_back(std::move(speaker));
  }
  warn_of_absent(diarization, transcript);
  turns = joined(std::move(turns));
  if (!splits_channels) move_to_tracks_with_turns(turns, transcript.segments);
  std::ranges::move(label_words(turns, transcript.segments), std::back_inserter(turns));
  if (!splits_channels) {
    for (Turn& turn : turns) turn.channel = 0;
    for (Segment& segment : transcript.segments) segment.channel = 0;
  }
  transcript.turns = joined(std::move(turns));
}

}  // namespace pinna::speakers

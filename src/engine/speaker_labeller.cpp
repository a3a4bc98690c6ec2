#include "engine/speaker_labeller.hpp"

#include "speakers/labels.hpp"
#include "speakers/turns.hpp"

namespace pinna::engine {

void SpeakerLabeller::take_voices(const windowing::Excerpt& excerpt,
                                  const speakers::Voices& voices) {
  tracks_.resize(std::max(tracks_.size(), excerpt.track + 1));
  std::ranges::copy(voices, std::back_inserter(tracks_[excerpt.track]));
}

void SpeakerLabeller::finish(const assembly::Coverage& /*coverage*/, Transcript& transcript) {
  speakers::add_turns(std::move(tracks_), are_channels_, *diarization_, transcript);
  speakers::label_words(transcript);
  announce_(transcript.segments);
}

}  // namespace pinna::engine

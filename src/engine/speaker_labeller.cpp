#include "engine/speaker_labeller.hpp"

#include "speakers/diarize.hpp"

namespace pinna::engine {

void SpeakerLabeller::take_voices(const windowing::Excerpt& excerpt,
                                  const speakers::Voices& voices) {
  tracks_.resize(std::max(tracks_.size(), excerpt.track + 1));
  std::ranges::copy(voices, std::back_inserter(tracks_[excerpt.track]));
}

void SpeakerLabeller::finish(const assembly::Coverage& /*coverage*/, Transcript& transcript) {
  speakers::diarize(std::move(tracks_), are_channels_, *diarization_, transcript);
  announce_(transcript.segments);
}

}  // namespace pinna::engine

#pragma once

#include "engine/transcript_builder.hpp"
#include "speakers/options.hpp"

namespace pinna::engine {

/// Collects a recording's voices, and labels its transcript at the end. Speakers are known only
/// then, so this announces the segments instead of `TranscriptBuilder`.
class SpeakerLabeller final : public assembly::Listener {
 public:
  SpeakerLabeller(const search::WindowOptions& options, Announce announce)
      : diarization_(options.speakers),
        are_channels_(options.asked->split_channels),
        announce_(std::move(announce)) {}

  void take_voices(const windowing::Excerpt& excerpt, const speakers::Voices& voices) override;
  void finish(const assembly::Coverage& coverage, Transcript& transcript) override;

 private:
  std::shared_ptr<const speakers::DiarizationOptions> diarization_;
  bool are_channels_;
  Announce announce_;
  std::vector<speakers::Voices> tracks_;
};

}  // namespace pinna::engine

#pragma once

#include "live/captioner.hpp"
#include "speakers/roster.hpp"

namespace pinna::live {

/// Finds the voices in mono samples, with times from their start.
using FindVoices = std::function<speakers::Voices(std::span<const float> samples)>;

/// Passes on a captioner's events, and gives each finished utterance its speakers. It has no thread
/// and reads no clock.
class Diarizer {
 public:
  explicit Diarizer(Emit emit) : emit_(std::move(emit)) {}

  /// With null options, events pass unchanged. The speakers so far are remembered in any case.
  void configure(std::shared_ptr<const speakers::DiarizationOptions> options, FindVoices find);
  /// Takes the samples that the captioner is about to get.
  void push(std::span<const float> samples);
  void take(LiveEvent event);

 private:
  void listen_until(double time);
  void label(LiveEvent event);

  Emit emit_;
  std::shared_ptr<const speakers::DiarizationOptions> options_;
  FindVoices find_;
  speakers::Roster roster_;
  std::vector<float> samples_;
  std::int64_t first_ = 0;   // The stream position of the first sample kept.
  double listened_ = 0;      // Earlier audio has been searched for voices, or needs no search.
  double words_end_ = 0;     // Of the last final word.
  speakers::Voices voices_;  // Of the open utterance.
};

}  // namespace pinna::live

#pragma once

#include "live/captioner.hpp"
#include "speakers/roster.hpp"
#include "vad/channel_router.hpp"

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
  /// Takes the channels whose mix the captioner is about to get.
  void push(const audio::Tracks& channels);
  void take(LiveEvent event);

 private:
  [[nodiscard]] std::int64_t kept() const {
    return tracks_.empty() ? 0 : std::ssize(tracks_.front());
  }
  [[nodiscard]] bool are_lines() const;
  void listen_until(double time);
  void label(LiveEvent event);

  Emit emit_;
  std::shared_ptr<const speakers::DiarizationOptions> options_;
  FindVoices find_;
  speakers::Roster roster_;
  // One for the whole stream, since a fresh one puts some sounds in the wrong track.
  std::optional<vad::ChannelRouter> router_;
  audio::Tracks tracks_;  // With several, they lag by up to half a second.
  double channels_energy_ = 0;
  double tracks_energy_ = 0;  // Less, by what the router has left out as copies.
  std::int64_t pushed_ = 0;
  std::int64_t first_ = 0;   // The stream position of the first sample kept.
  double listened_ = 0;      // Earlier audio has been searched for voices, or needs no search.
  double words_end_ = 0;     // Of the last final word.
  speakers::Voices voices_;  // Of the open utterance.
};

}  // namespace pinna::live

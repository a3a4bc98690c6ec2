#pragma once

#include <span>

#include "speakers/groups.hpp"
#include "speakers/options.hpp"

namespace pinna::speakers {

/// The speakers of a live stream. It clusters each utterance together with a bounded memory of
/// earlier voices, and gives each cluster the name that most of its voices got before.
class Roster {
 public:
  /// Returns the turns of the stream's next voices. With no voices, the last speaker gets an empty
  /// turn.
  std::vector<Turn> add(Voices voices, const DiarizationOptions& diarization,
                        bool tracks_are_lines = false);

 private:
  void recall_names(std::span<Speaker> speakers, const Labels& labels,
                    const DiarizationOptions& diarization) const;
  [[nodiscard]] std::string new_name(std::span<const Speaker> speakers,
                                     const DiarizationOptions& diarization);
  void forget_oldest();

  Voices voices_;
  std::vector<std::string> names_;  // For each voice, as it was reported.
  std::vector<std::string> given_;  // Each name once.
  int next_number_ = 0;
};

}  // namespace pinna::speakers

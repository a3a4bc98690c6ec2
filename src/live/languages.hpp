#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna::live {

/// Tracks the languages of a stream whose model detects them. Each run detects its own, since a
/// model that is given the wrong language translates. But detection on a few seconds is unreliable,
/// so a language that is new to the stream needs a high probability.
class Languages {
 public:
  /// Transcribes the run's audio in the likeliest of `languages`, or of all if the list is empty.
  using TranscribeAmong = std::function<Transcript(const std::vector<std::string>& languages)>;

  Transcript follow(const TranscribeAmong& transcribe_run);

 private:
  std::vector<std::string> spoken_;
};

}  // namespace pinna::live

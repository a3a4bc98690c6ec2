#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna::live {

/// Follows the languages of a stream whose model detects them. Each run finds its own, since a
/// model that is told the wrong one translates. But a few seconds are easily mistaken, so a
/// language that is new to the stream needs strong evidence.
class Languages {
 public:
  /// Transcribes the run's audio in the likeliest of those languages, or of all if none is given.
  using HearAmong = std::function<Transcript(const std::vector<std::string>& languages)>;

  Transcript follow(const HearAmong& hear);

 private:
  std::vector<std::string> spoken_;
};

}  // namespace pinna::live

#include "live/languages.hpp"

#include <algorithm>

namespace pinna::live {

Transcript Languages::follow(const TranscribeAmong& transcribe_run) {
  constexpr double kSure = 0.7;
  constexpr double kEnoughToRemember = 5;  // In seconds.
  Transcript heard = transcribe_run({});
  if (heard.text.empty() || std::ranges::count(spoken_, heard.language) > 0) return heard;
  if (!spoken_.empty() && heard.language_probability.value_or(0) < kSure)
    return transcribe_run(spoken_);
  if (heard.duration >= kEnoughToRemember) spoken_.push_back(heard.language);
  return heard;
}

}  // namespace pinna::live

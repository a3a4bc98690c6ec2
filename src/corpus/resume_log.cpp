#include "corpus/resume_log.hpp"

#include <algorithm>

namespace pinna::corpus {

// An excerpt with no checksum had no speech. The last window is stored only in the row's result.
void ResumeLog::take(const windowing::Excerpt& excerpt, const assembly::WindowTranscript& result,
                     const assembly::Coverage& coverage) {
  if (excerpt.checksum != 0 && !result.is_recalled && !coverage.is_complete()) save_(result);
}

// A saved window is reused only if its samples' checksum matches, so changed audio is redone.
std::optional<assembly::WindowTranscript> ResumeLog::recall(windowing::Excerpt& excerpt) const {
  if (excerpt.checksum == 0) excerpt.checksum = assembly::checksum_of(excerpt);
  const auto found = std::ranges::find_if(earlier_, [&](const assembly::WindowTranscript& window) {
    return window.checksum == excerpt.checksum && window.track == excerpt.track &&
           window.begin == excerpt.begin && window.length > 0;
  });
  if (found == earlier_.end()) return std::nullopt;
  assembly::WindowTranscript result = *found;
  result.is_recalled = true;
  return result;
}

}  // namespace pinna::corpus

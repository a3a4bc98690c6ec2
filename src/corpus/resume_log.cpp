#include "corpus/resume_log.hpp"

#include <algorithm>

namespace pinna::corpus {

// An excerpt with no checksum had no speech. The last window is stored only in the row's result.
void ResumeLog::take(const engine::Excerpt& excerpt, const engine::HeardWindow& heard,
                     const engine::Coverage& coverage) {
  if (excerpt.checksum != 0 && !heard.is_recalled && !coverage.is_complete()) save_(heard);
}

// A saved window is reused only if its samples' checksum matches, so changed audio is redone.
std::optional<engine::HeardWindow> ResumeLog::recall(engine::Excerpt& excerpt) const {
  if (excerpt.checksum == 0) excerpt.checksum = checksum_of(excerpt);
  const auto found = std::ranges::find_if(earlier_, [&](const engine::HeardWindow& window) {
    return window.checksum == excerpt.checksum && window.track == excerpt.track &&
           window.begin == excerpt.begin && window.length > 0;
  });
  if (found == earlier_.end()) return std::nullopt;
  engine::HeardWindow heard = *found;
  heard.is_recalled = true;
  return heard;
}

}  // namespace pinna::corpus

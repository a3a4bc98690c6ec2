#include "audio/read_report.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace pinna::audio {

void ReadReport::add_gap(double start, double end) {
  constexpr double kNear = 0.25;
  if (gaps.empty() || start > gaps.back().end + kNear) gaps.push_back({start, start});
  gaps.back().end = std::max(gaps.back().end, end);
}

void ReadReport::add(ReadReport other) {
  std::ranges::move(other.warnings, std::back_inserter(warnings));
  std::ranges::move(other.gaps, std::back_inserter(gaps));
  std::ranges::stable_sort(gaps, {}, &Gap::start);
}

bool is_unreadable_audio_warning(std::string_view version_1_warning) {
  constexpr std::array kOpenings{"reading stopped", "the file is cut short", "damaged audio",
                                 "missing audio",   "the pipe held more",    "the file ends"};
  return std::ranges::any_of(
      kOpenings, [&](const char* opening) { return version_1_warning.starts_with(opening); });
}

}  // namespace pinna::audio

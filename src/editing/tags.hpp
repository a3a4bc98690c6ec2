// The tags that aligning gives a segment, and that edits and formats must respect.
#pragma once

#include "pinna/transcript.hpp"

namespace pinna::editing {

/// How the text and the recording differ in the segment.
inline constexpr const char* kAlignmentTag = "alignment";
/// "line" or "paragraph", if the segment starts one in the user's text.
inline constexpr const char* kBreakTag = "break";

/// Whether the segment holds words that were heard, but are not in the aligned text.
inline bool is_unscripted(const Segment& segment) {
  const auto tag = segment.tags.find(kAlignmentTag);
  return tag != segment.tags.end() && tag->second == "unscripted";
}

/// The line breaks that the user's text has before the segment: none, one or two.
inline std::string_view breaks_before(const Segment& segment) {
  const auto tag = segment.tags.find(kBreakTag);
  if (tag == segment.tags.end()) return "";
  return tag->second == "paragraph" ? "\n\n" : "\n";
}

}  // namespace pinna::editing

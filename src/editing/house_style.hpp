#pragma once

#include "editing/spellings.hpp"
#include "pinna/transcript.hpp"

namespace pinna::editing {

/// How a user wants any text to be written.
struct HouseStyle {
  bool keeps_fillers = true;
  Spellings spellings;

  [[nodiscard]] bool changes_text() const { return !keeps_fillers || !spellings.empty(); }
  /// The segment's text may become empty. `language` is the one to assume, and may be empty.
  void apply(Segment& segment, std::string_view language) const;
};

}  // namespace pinna::editing

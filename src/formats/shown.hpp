#pragma once

#include <algorithm>
#include <optional>

#include "editing/tags.hpp"

namespace pinna::formats {

/// A transcript without its unscripted segments, since only JSON can show that they are no part of
/// the text. It makes a copy only if there are any.
class Shown {
 public:
  explicit Shown(const Transcript& whole) : whole_(whole) {
    if (std::ranges::any_of(whole.segments, editing::is_unscripted))
      std::erase_if(copy_.emplace(whole).segments, editing::is_unscripted);
  }

  const Transcript& operator*() const { return copy_ ? *copy_ : whole_; }

 private:
  const Transcript& whole_;
  std::optional<Transcript> copy_;
};

}  // namespace pinna::formats

#pragma once

#include "aligning/matching.hpp"

namespace pinna::aligning {

/// The stored segment that an edited token belongs to.
struct Owner {
  std::size_t segment = 0;
  bool is_added = false;  ///< It is in a new sentence that comes before that segment.

  friend bool operator==(const Owner&, const Owner&) = default;
};

/// Gives each edited token an owner, in order. The sources of `stored` are the segments.
std::vector<Owner> find_owners(const Tokens& edited, const Tokens& stored,
                               const std::vector<Match>& matches);

}  // namespace pinna::aligning

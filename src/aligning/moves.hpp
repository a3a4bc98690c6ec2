#pragma once

#include "aligning/owners.hpp"
#include "aligning/placing.hpp"

namespace pinna::aligning {

/// The first stored segment whose words the edited text has at another place instead, if any.
/// `segments` are the runs of `stored`.
std::optional<std::size_t> find_moved(const Tokens& edited, const Tokens& stored,
                                      std::span<const Run> segments, std::span<const Match> matches,
                                      std::span<const Owner> owners);

}  // namespace pinna::aligning

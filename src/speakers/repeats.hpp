#pragma once

#include <span>

#include "speakers/voice.hpp"

namespace pinna::speakers {

/// The voices that do not repeat earlier sound. Part of a jingle or of a recorded message would
/// otherwise pass for a very steady speaker. The search is approximate, and takes linear time.
std::vector<const Voice*> without_repeats(std::span<const Voice> voices, const Traits& traits);

}  // namespace pinna::speakers

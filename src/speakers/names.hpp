#pragma once

#include <span>

#include "speakers/options.hpp"

namespace pinna::speakers {

/// A name that a speaker could get, and how well it fits.
struct Claim {
  double strength;
  Speaker* speaker;
  std::string_view name;
};

/// Grants the strongest claims first. A speaker keeps any name, and no two get the same.
void grant(std::vector<Claim> claims, std::span<Speaker> speakers);

/// Names the speakers whose voices are like a known speaker's.
void name_known(std::span<Speaker> speakers, const DiarizationOptions& diarization);

/// The name with the number `next`, or with the first one after it that no known speaker has. It
/// advances `next`.
std::string numbered_name(int& next, const DiarizationOptions& diarization);

}  // namespace pinna::speakers

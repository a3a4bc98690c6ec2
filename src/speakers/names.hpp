#pragma once

#include <span>

#include "speakers/groups.hpp"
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

/// A claim for each speaker and each sample. `labels` has each voice's speaker. A strength of 0 is
/// just enough for the name, and a difference of 1 is more than chance.
std::vector<Claim> claims_to_samples(std::span<Speaker> speakers, std::span<const Voice> voices,
                                     const Labels& labels, const DiarizationOptions& diarization);

/// Grants those of `claims_to_samples` that are strong enough, and clearly stronger than every
/// other to the same speaker or the same name. A wrong name is worse than none.
void grant_undisputed(std::span<const Claim> claims);

/// The name with the number `next`, or with the first one after it that no known speaker has. It
/// advances `next`.
std::string numbered_name(int& next, const DiarizationOptions& diarization);

}  // namespace pinna::speakers

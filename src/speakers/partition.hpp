// The moves that clustering is made of. Each takes at least one voice.

#pragma once

#include "speakers/groups.hpp"
#include "speakers/options.hpp"

namespace pinna::speakers {

/// More are never worked with, which bounds the time.
inline constexpr std::size_t kMostGroups = 2 * kMaxSpeakers;

std::size_t count_of(const Labels& labels);
/// Numbers the groups in order of appearance.
Labels by_appearance(Labels labels);

/// Joins the voices that are surely one speaker's, which leaves too many groups.
Groups gather(Members voices, const Traits& traits);

/// Assigns each voice to the nearest group, unless that adds speaker changes for little gain. If
/// the current labels are given as `members`, a voice is left out of its own group's centroid.
Labels assign(Members voices, const Groups& groups, const Labels& members = {});

/// Reassigns the voices, unless that would leave fewer than `least` groups.
void refine(Members voices, Labels& labels, const Traits& traits, std::size_t least);

struct Split {
  Labels halves;
  double distinctness = 0;
  double seconds = 0;  ///< Of the smaller half.
};

/// Divides the voices into two groups, if they differ at all.
std::optional<Split> split(Members voices, const Traits& traits);

}  // namespace pinna::speakers

#pragma once

#include <set>

#include "pinna/manifest.hpp"
#include "pinna/transcript.hpp"

namespace pinna::scoring {

/// The speaker turns of several recordings. `rows[i]` identifies the recording of `turns[i]`.
struct TurnFile {
  std::vector<ManifestRow> rows;
  std::vector<std::vector<Turn>> turns;
  bool is_rttm = false;  ///< If true, a row holds only its recording's name, in `file`.
  std::set<std::size_t> incomplete = {};  ///< Indices in `rows` of incomplete results.
};

// Both functions also accept RTTM, which they detect by the extension or the first line.

TurnFile read_hypothesis_turns(const std::filesystem::path& results);
TurnFile read_reference_turns(const std::filesystem::path& manifest,
                              const ManifestOptions& reading);

}  // namespace pinna::scoring

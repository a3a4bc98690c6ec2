#pragma once

#include <set>

#include "pinna/manifest.hpp"
#include "pinna/transcript.hpp"

namespace pinna::scoring {

/// Recordings, each as a row to match it by, and its turns.
struct TurnFile {
  std::vector<ManifestRow> rows;
  std::vector<std::vector<Turn>> turns;
  bool is_rttm = false;  ///< Then a row has only its recording's name, as its `file`.
  std::set<std::size_t> incomplete = {};  ///< The places of such results among `rows`.
};

// Each takes RTTM too, by its extension or its first line.

TurnFile read_heard_turns(const std::filesystem::path& results);
TurnFile read_true_turns(const std::filesystem::path& manifest, const ManifestOptions& reading);

}  // namespace pinna::scoring

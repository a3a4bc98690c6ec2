#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "pinna/export.hpp"

namespace pinna {

/// What a file of `Transcriber::encode` was made of.
struct EncodedInfo {
  std::string source;                 ///< The recording's path as it was given, or "-".
  std::filesystem::path source_path;  ///< The same, absolute; empty for "-".
  std::string model;                  ///< For `ModelOptions::model`.
  double duration = 0;
  bool complete = true;  ///< As in a transcript.
};

/// Reads only the header. Throws `io`, or `bad_audio` for any other file or a damaged one.
PINNA_API EncodedInfo inspect_encoded(const std::filesystem::path& file);

/// An encoded recording, with what is said in it.
struct KnownText {
  std::filesystem::path file;
  std::string text;
};

/// Every pair of these is tried; at most 1000 pairs.
struct SweepGrid {
  std::vector<double> lm_weights = {0, 0.1, 0.2, 0.3, 0.5, 0.7, 1};
  std::vector<double> word_bonuses = {0, 0.5, 1, 2, 3};
};

/// Words are compared without case or punctuation.
struct SweepPoint {
  double lm_weight = 0;
  double word_bonus = 0;
  std::size_t errors = 0;
  std::size_t words = 0;
};

}  // namespace pinna

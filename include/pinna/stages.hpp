// Types for running the encoder and the decoder as separate stages, with a file in between.

#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "pinna/export.hpp"

namespace pinna {

/// The metadata of a file written by `Transcriber::encode`.
struct EncodedInfo {
  std::string source;                 ///< The recording's path as it was given, or "-".
  std::filesystem::path source_path;  ///< The absolute path; empty if `source` is "-".
  std::string model;                  ///< The model, usable as `ModelOptions::model`.
  double duration = 0;
  bool complete = true;  ///< False if some of the audio could not be read.
};

/// Reads an encoded file's header. Throws `io`, or `bad_audio` if the file is damaged or is not an
/// encoded file.
PINNA_API EncodedInfo inspect_encoded(const std::filesystem::path& file);

/// An encoded file and its reference text.
struct KnownText {
  std::filesystem::path file;
  std::string text;
};

/// The values that `Transcriber::sweep` tries. It runs every pair, and allows at most 1000 pairs.
struct SweepGrid {
  std::vector<double> lm_weights = {0, 0.1, 0.2, 0.3, 0.5, 0.7, 1};
  std::vector<double> word_bonuses = {0, 0.5, 1, 2, 3};
};

/// The word errors and the number of reference words at one pair of weights. Words are compared
/// without case or punctuation.
struct SweepPoint {
  double lm_weight = 0;
  double word_bonus = 0;
  std::size_t errors = 0;
  std::size_t words = 0;
};

}  // namespace pinna

#pragma once

#include "aligning/placing.hpp"

namespace pinna::aligning {

/// Reads a text to align. Throws `invalid_argument` as `read_script` does, and if it has no words.
Script read_script_to_align(std::string_view text);

/// A script with a time for each of its spoken tokens. The transcript must outlive it.
struct Alignment {
  /// Throws `invalid_argument` if the transcript has no word times, or is of other speech.
  Alignment(const Transcript& transcript, Script lines);
  Alignment(const Alignment&) = delete;
  Alignment& operator=(const Alignment&) = delete;

  const Transcript& recording;
  std::vector<const Word*> heard_words;
  std::vector<const Segment*> heard_segments;  ///< One for each word.
  Tokens heard;                                ///< Their sources are `heard_words`.
  Script script;
  Tokens tokens;  ///< All of the script's.
  Tokens spoken;  ///< Those that `placement` times.
  Placement placement;
};

/// The script as a transcript, with a warning for each passage in which the two sides differ.
Transcript transcript_of(const Alignment& alignment);

}  // namespace pinna::aligning

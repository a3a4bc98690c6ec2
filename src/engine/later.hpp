// Moves the results for a part of a file onto the whole file's clock.

#pragma once

#include "pinna/transcript.hpp"

namespace pinna::engine {

template <class Timed>
void make_later(std::vector<Timed>& all, double seconds) {
  for (Timed& each : all) {
    each.start += seconds;
    each.end += seconds;
    if constexpr (requires { each.words; }) make_later(each.words, seconds);
  }
}

inline void make_later(Transcript& transcript, double seconds) {
  transcript.duration += seconds;
  make_later(transcript.segments, seconds);
  make_later(transcript.nbest, seconds);
  make_later(transcript.gaps, seconds);
  if (transcript.turns) make_later(*transcript.turns, seconds);
}

}  // namespace pinna::engine

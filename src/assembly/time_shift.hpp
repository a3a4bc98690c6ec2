// Shifts the times in the results for part of a file to be relative to the whole file.

#pragma once

#include "pinna/transcript.hpp"

namespace pinna::assembly {

template <class Timed>
void shift_times(std::vector<Timed>& all, double seconds) {
  for (Timed& each : all) {
    each.start += seconds;
    each.end += seconds;
    if constexpr (requires { each.words; }) shift_times(each.words, seconds);
  }
}

inline void shift_times(Transcript& transcript, double seconds) {
  transcript.duration += seconds;
  shift_times(transcript.segments, seconds);
  shift_times(transcript.nbest, seconds);
  shift_times(transcript.gaps, seconds);
  if (transcript.turns) shift_times(*transcript.turns, seconds);
}

}  // namespace pinna::assembly

// Pinna's use of FFmpeg: its reading, the checks of lengths and layouts, gaps and channels.

#include <algorithm>
#include <cmath>

#include "audio/source.hpp"
#include "fuzz/fuzz.hpp"
#include "support/files.hpp"

void fuzz(std::string_view input) {
  static const pinna::test::Scratch scratch;
  const pinna::audio::Choice choice{.channels =
                                        static_cast<pinna::audio::Channels>(input.size() % 3)};
  const auto source = pinna::audio::opener(scratch.write("audio", input), choice)({});
  pinna::audio::Tracks tracks;
  // A few bytes may rightly stand for hours of silence.
  for (int block = 0; block < 50 && source->read(tracks) != pinna::audio::Flow::ended; ++block) {
    for (const auto& track : tracks) {
      require(track.size() == tracks.front().size());
      require(std::ranges::all_of(track, [](float sample) { return std::isfinite(sample); }));
    }
    tracks.clear();
  }
  std::ignore = source->report();
}

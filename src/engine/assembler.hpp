#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna::engine {

/// Puts the segments of a recording's excerpts, which come in any order, in the order of time.
class Assembler {
 public:
  void set_tracks(std::size_t count) { tracks_.resize(count); }
  [[nodiscard]] std::size_t tracks() const { return tracks_.size(); }

  /// Takes what was heard in a track's samples from `begin` to `end`. Both return the segments that
  /// nothing can come before any more, valid until the next call.
  std::span<const Segment> add(std::size_t track, std::int64_t begin, std::int64_t end,
                               std::vector<Segment> segments);
  std::span<const Segment> finish();

  /// Every sample before this one is accounted for.
  [[nodiscard]] std::int64_t position() const;

  /// The text and the segments.
  Transcript take() { return std::move(transcript_); }

 private:
  struct Piece {
    std::int64_t end;
    std::vector<Segment> segments;
  };
  struct Track {
    std::map<std::int64_t, Piece> early;  // Those that wait for one before them.
    std::deque<Segment> ready;
    std::int64_t position = 0;
  };

  std::span<const Segment> merge(bool finished);

  std::vector<Track> tracks_{1};
  Transcript transcript_;
};

}  // namespace pinna::engine

#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna::assembly {

/// Puts the segments of a recording's excerpts, which come in any order, in the order of time.
class Assembler {
 public:
  /// With `drops_copies`, words that two tracks have at the same time are written once.
  explicit Assembler(bool mends_joins = false, bool drops_copies = false)
      : mends_joins_(mends_joins), drops_copies_(drops_copies) {}

  void set_tracks(std::size_t count) { tracks_.resize(count); }
  [[nodiscard]] std::size_t tracks() const { return tracks_.size(); }

  /// Takes what was heard in a track's samples from `begin` to `end`. Both return the segments that
  /// nothing can come before any more, valid until the next call.
  std::span<const Segment> add(std::size_t track, std::int64_t begin, std::int64_t end,
                               std::vector<Segment> segments, bool opens_with_common_word = false);
  std::span<const Segment> finish();

  /// Every sample before this one is accounted for.
  [[nodiscard]] std::int64_t position() const;

  /// The text and the segments.
  Transcript take() { return std::move(transcript_); }

 private:
  struct Piece {
    std::int64_t end;
    std::vector<Segment> segments;
    bool opens_with_common_word;
  };
  struct Track {
    std::map<std::int64_t, Piece> early;  // Those that wait for one before them.
    std::deque<Segment> ready;
    std::int64_t position = 0;
    std::deque<Segment> passed;  // The last to leave `ready`, and those that may overlap others.
  };

  void append(Track& track, Piece piece) const;
  [[nodiscard]] bool must_wait(const Track& track) const;
  [[nodiscard]] bool is_copy(const Track& track) const;
  std::span<const Segment> merge(bool finished);

  bool mends_joins_;
  bool drops_copies_;
  std::vector<Track> tracks_{1};
  Transcript transcript_;
};

}  // namespace pinna::assembly

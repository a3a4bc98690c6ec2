#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "pinna/transcript.hpp"

namespace pinna::assembly {

/// Merges the segments of a recording's excerpts, which arrive in any order, into time order.
class Assembler {
 public:
  /// With `drops_copies`, words that two tracks have at the same time are written once.
  explicit Assembler(bool mends_joins = false, bool drops_copies = false,
                     bool joins_sentences = false)
      : mends_joins_(mends_joins), drops_copies_(drops_copies), joins_sentences_(joins_sentences) {}

  void set_tracks(std::size_t count) { tracks_.resize(count); }
  [[nodiscard]] std::size_t tracks() const { return tracks_.size(); }

  /// Adds the segments for a track's samples from `begin` to `end`. `add` and `finish` return the
  /// segments that have just become final, which stay valid until the next call.
  std::span<const Segment> add(std::size_t track, std::int64_t begin, std::int64_t end,
                               std::vector<Segment> segments, bool opens_with_common_word = false);
  std::span<const Segment> finish();

  /// Every sample before this one is accounted for.
  [[nodiscard]] std::int64_t position() const;

  /// Moves out the transcript, in which only the text and the segments are set.
  Transcript take() { return std::move(transcript_); }

 private:
  struct Piece {
    std::int64_t end;
    std::vector<Segment> segments;
    bool opens_with_common_word;
  };
  struct Track {
    std::map<std::int64_t, Piece> early;  // Pieces that wait for an earlier one, by `begin`.
    std::deque<Segment> ready;
    std::int64_t position = 0;
    std::deque<Segment> passed;  // The last segment emitted, and any that may overlap later ones.
  };

  void append(Track& track, Piece piece) const;
  [[nodiscard]] bool must_wait(const Track& track) const;
  [[nodiscard]] bool is_duplicate(const Track& track) const;
  std::span<const Segment> merge(bool finished);

  bool mends_joins_;
  bool drops_copies_;
  bool joins_sentences_;
  std::vector<Track> tracks_{1};
  Transcript transcript_;
};

}  // namespace pinna::assembly

#include "engine/assembler.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

#include "audio/source.hpp"
#include "text/words.hpp"

namespace pinna::engine {

std::span<const Segment> Assembler::add(std::size_t track, std::int64_t begin, std::int64_t end,
                                        std::vector<Segment> segments) {
  auto& [early, ready, position] = tracks_.at(track);
  early.emplace(begin, Piece{end, std::move(segments)});
  while (auto next = early.extract(position)) {
    std::ranges::move(next.mapped().segments, std::back_inserter(ready));
    position = next.mapped().end;
  }
  return merge(false);
}

std::span<const Segment> Assembler::finish() {
  return merge(true);
}

std::span<const Segment> Assembler::merge(bool finished) {
  const auto next_start = [&](const Track& track) {
    if (!track.ready.empty()) return track.ready.front().start;
    return finished ? std::numeric_limits<double>::infinity() : audio::seconds(track.position);
  };
  const std::size_t known = transcript_.segments.size();
  while (true) {
    auto& ready = std::ranges::min_element(tracks_, {}, next_start)->ready;
    if (ready.empty()) return std::span(transcript_.segments).subspan(known);
    (transcript_.text += text::separator(transcript_.text, ready.front().text)) +=
        ready.front().text;
    transcript_.segments.push_back(std::move(ready.front()));
    ready.pop_front();
  }
}

std::int64_t Assembler::position() const {
  return std::ranges::min_element(tracks_, {}, &Track::position)->position;
}

}  // namespace pinna::engine

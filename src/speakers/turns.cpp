#include "speakers/turns.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace pinna::speakers {

std::vector<Turn> joined(std::vector<Turn> pieces) {
  constexpr double kMaxPause = 0.8;
  std::ranges::sort(pieces, {}, [](const Turn& piece) {
    return std::tie(piece.start, piece.channel, piece.end, piece.speaker);
  });
  std::vector<Turn> turns;
  std::map<std::pair<int, std::string>, std::size_t> last_turns;
  std::map<int, double> last_ends;
  for (const Turn& piece : pieces) {
    const auto [place, is_first] = last_turns.try_emplace({piece.channel, piece.speaker});
    double& last_end = last_ends[piece.channel];
    const auto goes_on = [&](const Turn& turn) {
      return piece.start - turn.end <= (turn.end == last_end ? kMaxPause : 1e-3);
    };
    if (is_first || !goes_on(turns[place->second])) {
      place->second = turns.size();
      turns.push_back(piece);
    }
    turns[place->second].end = std::max(turns[place->second].end, piece.end);
    last_end = std::max(last_end, piece.end);
  }
  return turns;
}

}  // namespace pinna::speakers

#include "search/ctc/greedy.hpp"

namespace pinna::search {

std::vector<Token> collapse_frames(const Alphabet& alphabet, std::span<const Token> frames) {
  std::vector<Token> tokens;
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    const Token& token = frames[frame];
    check_finite(token.logprob);
    if (token.id == alphabet.blank) continue;
    const double time = static_cast<double>(frame) * alphabet.frame_seconds;
    if (frame == 0 || frames[frame - 1].id != token.id) {
      tokens.push_back({token.id, token.logprob, {time}});
    }
    tokens.back().time.end = time + alphabet.frame_seconds;
  }
  return tokens;
}

}  // namespace pinna::search

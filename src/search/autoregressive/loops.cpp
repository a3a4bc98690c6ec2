#include "search/autoregressive/loops.hpp"

#include <array>
#include <set>

#include <algorithm>
#include <vector>

namespace pinna::search {
namespace {

constexpr std::size_t kMinCopies = 3;
constexpr std::size_t kMinLoopTokens = 12;
constexpr double kFastestTokensPerSecond = 8;
// A repetition with this many copies and tokens is a loop, however long the speech is.
constexpr std::size_t kCertainLoopCopies = 12;
constexpr std::size_t kCertainLoopTokens = 64;

struct Repetition {
  std::size_t period = 1;
  std::size_t length = 0;  // In tokens, the first copy included.

  [[nodiscard]] std::size_t copies() const { return length / period; }
};

// The longest repetition at the end of the tokens whose indices are `places`.
Repetition trailing_repetition(std::span<const Token> tokens, std::span<const std::size_t> places) {
  const auto from_end = [&](std::size_t back) {
    return tokens[places[places.size() - 1 - back]].id;
  };
  Repetition longest;
  for (std::size_t period = 1; period * kMinCopies <= places.size(); ++period) {
    Repetition found{period, period};
    while (found.length < places.size() &&
           from_end(found.length) == from_end(found.length - period)) {
      ++found.length;
    }
    if (found.copies() >= kMinCopies && found.length > longest.length) longest = found;
  }
  return longest;
}

}  // namespace

std::optional<Loop> find_loop(const DecoderRules& rules, const WindowRequest& request,
                              std::span<const Token> tokens) {
  std::vector<std::size_t> text;  // The indices of the text tokens.
  std::size_t in_segment = 0;
  double segment_start = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (rules.is_text(tokens[i].id)) {
      text.push_back(i);
      ++in_segment;
    } else {
      in_segment = 0;
      segment_start = rules.seconds(tokens[i].id);
    }
  }
  if (in_segment > 0) {
    const Repetition found = trailing_repetition(tokens, std::span(text).last(in_segment));
    const double room =
        kMinLoopTokens + (kFastestTokensPerSecond * request.speech_after(segment_start));
    const bool tireless =
        found.copies() >= kCertainLoopCopies && found.length >= kCertainLoopTokens;
    if (!tireless && static_cast<double>(found.length) <= room) return std::nullopt;
    return Loop{tokens.size() - found.length + (kMinCopies * found.period)};
  }

  const Repetition found = trailing_repetition(tokens, text);
  if (found.length < kMinLoopTokens) return std::nullopt;
  std::size_t closing = text[text.size() - found.length + found.period - 1];
  while (rules.is_text(tokens[closing].id)) ++closing;
  if (closing > text.back()) return std::nullopt;
  return Loop{closing + 1, true};
}

bool is_repetitive(std::span<const Token> tokens) {
  constexpr double kLeastNewShare = 0.4;  // In prose, nine in ten are new.
  if (tokens.size() < kCertainLoopTokens) return false;
  std::set<std::array<std::int32_t, 3>> triples;
  for (std::size_t i = 2; i < tokens.size(); ++i)
    triples.insert({tokens[i - 2].id, tokens[i - 1].id, tokens[i].id});
  return static_cast<double>(triples.size()) < kLeastNewShare * static_cast<double>(tokens.size());
}

}  // namespace pinna::search

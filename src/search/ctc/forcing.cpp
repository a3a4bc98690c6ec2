#include "search/ctc/forcing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::search {
namespace {

using TokenSet = std::vector<std::int32_t>;

constexpr float kNoPath = -std::numeric_limits<float>::infinity();

float best_logit(std::span<const float> frame, const TokenSet& tokens) {
  float best = kNoPath;
  for (const std::int32_t token : tokens) best = std::max(best, frame[token]);
  return best;
}

double probability_in(std::span<const float> frame, const TokenSet& tokens) {
  const float peak = std::ranges::max(frame);
  double all = 0;
  double own = 0;
  for (const float logit : frame) all += std::exp(logit - peak);
  for (const std::int32_t token : tokens) own += std::exp(frame[token] - peak);
  return own / all;
}

}  // namespace

// The places between letters are its nodes, and each arc is a token. A path rests on a node during
// blanks.
struct Forcing::Lattice {
  struct Arc {
    std::size_t from = 0;
    std::size_t to = 0;
    std::size_t word = 0;
    const TokenSet* tokens = nullptr;  // Null for any speech.
  };

  std::vector<Arc> arcs;
  std::vector<std::vector<std::size_t>> arriving{1};  // For each node, the arcs that end there.
  std::vector<bool> is_between_words{true};

  void add(Arc arc) {
    arriving.resize(std::max(arriving.size(), arc.to + 1));
    arriving[arc.to].push_back(arcs.size());
    arcs.push_back(arc);
  }
};

Forcing::Forcing(std::span<const std::string> spellings) : width_(spellings.size()) {
  tokens_[U""];
  for (std::int32_t token = 0; const std::string& spelling : spellings) {
    const std::u32string letters = text::letters_of(text::valid_utf8(spelling));
    longest_ = std::max(longest_, letters.size());
    tokens_[letters].push_back(token++);
  }
}

bool Forcing::can_spell(std::span<const std::u32string> words) const {
  std::ptrdiff_t balance = 0;
  for (const char32_t letter : words | std::views::join) {
    if (!text::is_number(letter)) balance += tokens_.contains(std::u32string(1, letter)) ? 1 : -1;
  }
  return balance >= 0;
}

Forcing::Lattice Forcing::spell(std::span<const std::u32string> words) const {
  Lattice lattice;
  for (std::size_t word = 0, start = 0; word < words.size(); start += words[word++].size()) {
    const std::u32string& letters = words[word];
    for (std::size_t at = 0; at < letters.size(); ++at) {
      for (std::size_t length = 1; length <= std::min(longest_, letters.size() - at); ++length) {
        const auto found = tokens_.find(letters.substr(at, length));
        if (found != tokens_.end())
          lattice.add({start + at, start + at + length, word, &found->second});
      }
      // A model that has digits may still spell a number out.
      if (text::is_number(letters[at]) || !tokens_.contains(letters.substr(at, 1)))
        lattice.add({start + at, start + at + 1, word});
    }
    lattice.is_between_words.resize(start + letters.size());
    lattice.is_between_words.push_back(true);
  }
  return lattice;
}

std::optional<std::vector<ForcedWord>> Forcing::force(std::span<const float> logits,
                                                      std::span<const std::u32string> words) const {
  // In nats for each frame: speech that the text lacks, and speech for a letter without a token.
  constexpr float kFillerCost = 5;
  constexpr float kWildcardCost = 0.1;
  const Lattice lattice = spell(words);
  const std::size_t nodes = lattice.arriving.size();
  const std::size_t states = nodes + lattice.arcs.size();
  const std::size_t frames = logits.size() / width_;
  const auto frame_at = [&](std::size_t frame) { return logits.subspan(frame * width_, width_); };
  std::vector<std::uint32_t> came_from(frames * states);
  std::vector<float> scores(states, kNoPath);
  std::vector<float> next(states);
  scores[0] = 0;
  for (std::size_t frame = 0; frame < frames; ++frame, scores.swap(next)) {
    const float peak = std::ranges::max(frame_at(frame));
    const float blank = best_logit(frame_at(frame), tokens_.at(U"")) - peak;
    // A state follows itself, its node's blank, or an arc to that node with another token.
    const auto enter = [&](std::size_t state, std::size_t node, const TokenSet* tokens,
                           float score) {
      std::size_t best = scores[node] > scores[state] ? node : state;
      for (const std::size_t arc : lattice.arriving[node]) {
        const bool repeats = tokens != nullptr && lattice.arcs[arc].tokens == tokens;
        if (!repeats && scores[nodes + arc] > scores[best]) best = nodes + arc;
      }
      came_from[(frame * states) + state] = best;
      next[state] = scores[best] + score;
    };
    for (std::size_t node = 0; node < nodes; ++node)
      enter(node, node, nullptr,
            lattice.is_between_words[node] ? std::max(blank, -kFillerCost) : blank);
    for (std::size_t i = 0; i < lattice.arcs.size(); ++i) {
      const Lattice::Arc& arc = lattice.arcs[i];
      const float wildcard = blank < 0 ? 0 : -kWildcardCost;
      enter(nodes + i, arc.from, arc.tokens,
            arc.tokens != nullptr ? best_logit(frame_at(frame), *arc.tokens) - peak : wildcard);
    }
  }

  std::size_t state = nodes - 1;
  for (const std::size_t arc : lattice.arriving.back()) {
    if (scores[nodes + arc] > scores[state]) state = nodes + arc;
  }
  if (!std::isfinite(scores[state])) return std::nullopt;
  std::vector<ForcedWord> forced(words.size());
  std::vector<int> tokens(words.size());
  for (std::size_t frame = frames; frame-- > 0;) {
    const std::size_t before = came_from[(frame * states) + state];
    if (state >= nodes) {
      const Lattice::Arc& arc = lattice.arcs[state - nodes];
      ForcedWord& word = forced[arc.word];
      word.first = frame;
      word.end = std::max(word.end, frame + 1);
      if (before != state) {
        ++tokens[arc.word];
        if (arc.tokens != nullptr) word.probability += probability_in(frame_at(frame), *arc.tokens);
      }
    }
    state = before;
  }
  for (std::size_t i = 0; i < forced.size(); ++i) forced[i].probability /= tokens[i];
  return forced;
}

}  // namespace pinna::search

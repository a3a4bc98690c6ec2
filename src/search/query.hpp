#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace pinna::search {

inline constexpr float kRuledOut = -std::numeric_limits<float>::infinity();

struct TokenRange {
  std::int32_t begin = 0;
  std::int32_t end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
  [[nodiscard]] bool contains(std::int32_t token) const { return token >= begin && token < end; }
  friend bool operator==(const TokenRange&, const TokenRange&) = default;
};

/// What a search needs from one row's logits. The logits themselves stay on their device.
struct Query {
  std::array<TokenRange, 2> ranges = {};
  std::span<const std::int32_t> banned = {};  ///< Excluded from the ranges; sorted.
  std::size_t count = 1;                      ///< How many top tokens to return per range.
  std::vector<std::int32_t> watched = {};     ///< Tokens whose logits are always returned.
  bool wants_total = false;
};

struct Candidate {
  std::int32_t token = 0;
  float logit = kRuledOut;
};

struct RangeAnswer {
  std::vector<Candidate> best;  ///< Best first, without tokens whose logit is -inf.
  float log_sum_exp = kRuledOut;
};

struct Answer {
  std::array<RangeAnswer, 2> ranges = {};
  std::vector<float> watched = {};
  float total = 0;  ///< The log-sum-exp of the whole vocabulary.
};

/// In a feed, this stands for a frame of the encoder's output, which a decoder without
/// cross-attention reads in place of a token's embedding. It is its own inverse.
constexpr std::int32_t frame_token(std::int32_t frame) {
  return -1 - frame;
}

/// Decoder input for one of a window's sequences: `tokens` go at `position`, and the KV cache from
/// there on is discarded. `query` applies to the logits after the last token.
struct Feed {
  std::size_t sequence = 0;
  std::size_t position = 0;
  std::vector<std::int32_t> tokens;
  Query query = {};
};

/// Makes sequence `to` a copy of sequence `from`. They differ only at positions [begin, end).
struct Fork {
  std::size_t from = 0;
  std::size_t to = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
};

}  // namespace pinna::search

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

/// What search wants to know of one row's logits. The logits themselves stay on their device.
struct Query {
  std::array<TokenRange, 2> ranges = {};
  std::span<const std::int32_t> banned = {};  ///< From the ranges; sorted.
  std::size_t count = 1;                      ///< Of the best tokens in each range.
  std::vector<std::int32_t> watched = {};     ///< Tokens whose logits are wanted in any case.
  bool wants_total = false;
};

struct Candidate {
  std::int32_t token = 0;
  float logit = kRuledOut;
};

struct RangeAnswer {
  std::vector<Candidate> best;  ///< The best first, and none that is ruled out.
  float log_sum_exp = kRuledOut;
};

struct Answer {
  std::array<RangeAnswer, 2> ranges = {};
  std::vector<float> watched = {};
  float total = 0;  ///< The log-sum-exp of the whole vocabulary.
};

/// Tokens for one of a window's sequences to read from `position` on, forgetting what it held
/// there. The query is about the logits after the last of them.
struct Feed {
  std::size_t sequence = 0;
  std::size_t position = 0;
  std::vector<std::int32_t> tokens;
  Query query = {};
};

/// One sequence becomes a copy of another, from which it differs in these positions only.
struct Fork {
  std::size_t from = 0;
  std::size_t to = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
};

}  // namespace pinna::search

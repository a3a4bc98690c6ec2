#pragma once

#include <cstdint>
#include <span>

#include "nn/context.hpp"
#include "search/query.hpp"

namespace pinna::nn {

/// Answers queries with ATen, in shapes that depend only on `count`, `banned` and `watched`. A
/// query is uploaded as a row of integers, and its answer is downloaded as a column of floats.
struct Selection {
  /// Uses the smallest sizes that fit `queries`. An accelerator rounds them up to get fewer shapes.
  Selection(const Context& context, std::span<const search::Query> queries, std::int64_t tokens);

  [[nodiscard]] std::int64_t query_width() const { return 4 + banned + watched; }
  /// The number of leading values of an answer that matter when `used` tokens are watched.
  [[nodiscard]] std::int64_t answer_height(std::int64_t used) const {
    return 3 + (4 * count) + used;
  }

  void write(const search::Query& query, std::span<std::int32_t> row) const;
  /// Maps logits, [row, token], and 64-bit queries, [row, query width], to [answer height, row].
  at::Tensor operator()(const at::Tensor& logits, const at::Tensor& queries) const;
  /// `answers` is on the host.
  [[nodiscard]] search::Answer read(const search::Query& query, const at::Tensor& answers,
                                    std::int64_t row) const;

  std::int64_t vocabulary;
  std::int64_t count = 1;
  std::int64_t banned = 0;
  std::int64_t watched = 0;
};

}  // namespace pinna::nn

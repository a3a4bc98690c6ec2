#pragma once

#include <array>
#include <span>

#include "nn/context.hpp"
#include "search/query.hpp"

namespace pinna::nn {

/// Answers queries with ATen, in shapes that depend only on this struct's members. A query is
/// uploaded as a row of integers, and its answer is downloaded as a column of floats.
struct Selection {
  using Spans = std::array<search::TokenRange, 2>;

  /// Uses the smallest sizes that fit `queries`. An accelerator rounds them up to get fewer shapes,
  /// and a caller may widen the spans to `least` for the same reason.
  Selection(const Context& context, std::span<const search::Query> queries, std::int64_t tokens,
            Spans least = {});

  [[nodiscard]] std::int64_t query_width() const { return 4 + banned + watched; }
  /// The number of leading values of an answer that matter when `used` tokens are watched.
  [[nodiscard]] std::int64_t answer_height(std::int64_t used) const {
    return 3 + (4 * count) + used;
  }
  void write(const search::Query& query, std::span<std::int32_t> row) const;
  /// Maps logits, [row, token], and 64-bit queries, [row, query width], to `answers`, which are
  /// [answer height, row] in f32.
  void operator()(const at::Tensor& logits, const at::Tensor& queries,
                  const at::Tensor& answers) const;
  /// `answers` is on the host.
  [[nodiscard]] search::Answer read(const search::Query& query, const at::Tensor& answers,
                                    std::int64_t row) const;

  std::int64_t vocabulary;
  Spans spans = {};  ///< Each covers that range of every query. No other token is searched.
  std::int64_t count = 1;
  std::int64_t banned = 0;
  std::int64_t watched = 0;
};

}  // namespace pinna::nn

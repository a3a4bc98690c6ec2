#include "nn/selection.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>

#include <algorithm>

#include "nn/replays.hpp"

namespace pinna::nn {

Selection::Selection(const Context& context, std::span<const search::Query> queries,
                     std::int64_t tokens)
    : vocabulary(tokens) {
  for (const search::Query& query : queries) {
    count = std::max(count, static_cast<std::int64_t>(query.count));
    banned = std::max(banned, std::ssize(query.banned));
    watched = std::max(watched, std::ssize(query.watched));
  }
  if (context.is_accelerated()) {
    constexpr std::int64_t kMinListSize = 128;  // Fits Whisper's languages or banned tokens.
    if (count > 1) count = size_bucket(count, 8);
    banned = size_bucket(banned, kMinListSize);
    watched = size_bucket(watched, kMinListSize);
  }
  count = std::min(count, vocabulary);
}

// The lists are padded with a token past the vocabulary, which no range holds.
void Selection::write(const search::Query& query, std::span<std::int32_t> row) const {
  std::ranges::fill(row, static_cast<std::int32_t>(vocabulary));
  const auto& [first, second] = query.ranges;
  std::ranges::copy(std::array{first.begin, first.end, second.begin, second.end}, row.begin());
  std::ranges::copy(query.banned, row.begin() + 4);
  std::ranges::copy(query.watched, row.begin() + 4 + banned);
}

at::Tensor Selection::operator()(const at::Tensor& logits, const at::Tensor& queries) const {
  using search::kRuledOut;
  const auto parts = queries.split_with_sizes({4, banned, watched}, 1);
  const at::Tensor scores = at::constant_pad_nd(logits.to(at::kFloat), {0, 1}, kRuledOut);
  const at::Tensor watched_scores = scores.gather(1, parts[2]);
  const at::Tensor totals = scores.logsumexp(-1, true);
  scores.scatter_(1, parts[1], kRuledOut);
  const at::Tensor ranges = parts[0].unflatten(1, {2, 2, 1});
  const at::Tensor all = at::arange(vocabulary + 1, queries.options());
  const at::Tensor outside = all.lt(ranges.select(2, 0)).logical_or_(all.ge(ranges.select(2, 1)));
  const at::Tensor allowed =
      scores.unsqueeze(1).expand(outside.sizes()).masked_fill(outside, kRuledOut);
  const auto [values, tokens] = count == 1 ? allowed.max(-1, true) : allowed.topk(count);
  // f32 represents any token ID exactly.
  const at::Tensor best = at::cat({allowed.logsumexp(-1, true), tokens.to(at::kFloat), values}, -1);
  return at::cat({totals, best.flatten(1), watched_scores}, 1).t();
}

search::Answer Selection::read(const search::Query& query, const at::Tensor& answers,
                               std::int64_t row) const {
  const auto numbers = answers.accessor<float, 2>();
  std::int64_t line = 0;
  search::Answer answer{.total = numbers[line++][row]};
  for (search::RangeAnswer& range : answer.ranges) {
    range.log_sum_exp = numbers[line++][row];
    for (std::int64_t i = 0; i < std::min(count, static_cast<std::int64_t>(query.count)); ++i) {
      const float logit = numbers[line + count + i][row];
      if (logit == search::kRuledOut) break;
      range.best.push_back({static_cast<std::int32_t>(numbers[line + i][row]), logit});
    }
    line += 2 * count;
  }
  while (answer.watched.size() < query.watched.size()) {
    answer.watched.push_back(numbers[line++][row]);
  }
  return answer;
}

}  // namespace pinna::nn

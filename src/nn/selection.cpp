#include "nn/selection.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/sub.h>
#include <ATen/ops/where.h>

#include <algorithm>

#include "nn/replays.hpp"

namespace pinna::nn {
namespace {

using search::TokenRange;

// Spans are whole blocks of this many tokens.
constexpr std::int32_t kBlock = 256;

std::int32_t in_blocks(std::int64_t tokens) {
  return static_cast<std::int32_t>(kernels::round_up(tokens, kBlock));
}

TokenRange covering(TokenRange span, TokenRange range) {
  if (range.empty()) return span;
  range = {range.begin / kBlock * kBlock, in_blocks(range.end)};
  if (span.empty()) return range;
  return {std::min(span.begin, range.begin), std::max(span.end, range.end)};
}

// The best scores of each row, and their places. `topk` passes over a long row many times, so it
// is given only the blocks with the highest peaks.
std::tuple<at::Tensor, at::Tensor> best_of(const at::Tensor& scores, std::int64_t count) {
  if (count == 1) return scores.max(1, true);
  const at::Tensor blocks = scores.unflatten(1, {-1, kBlock});
  if (blocks.size(1) <= count) return scores.topk(count);
  const at::Tensor highest = std::get<1>(blocks.amax(2).topk(count, 1, true, /*sorted=*/false));
  const at::Tensor picks = highest.unsqueeze(2).expand({-1, -1, kBlock});
  const auto [values, places] = blocks.gather(1, picks).flatten(1).topk(count);
  const at::Tensor all = at::arange(kBlock, picks.options()).add(picks, kBlock);
  return {values, all.flatten(1).gather(1, places)};
}

// Writes each row's log-sum-exp, as one score less its log-softmax. `logsumexp` itself takes nine
// launches. The score must be finite.
void write_total(at::Tensor target, const at::Tensor& score, const at::Tensor& logprob) {
  at::sub_out(target, score.squeeze(1), logprob.squeeze(1));
}

}  // namespace

Selection::Selection(const Context& context, std::span<const search::Query> queries,
                     std::int64_t tokens, Spans least)
    : vocabulary(tokens) {
  std::ranges::transform(spans, least, spans.begin(), covering);
  for (const search::Query& query : queries) {
    count = std::max(count, static_cast<std::int64_t>(query.count));
    banned = std::max(banned, std::ssize(query.banned));
    watched = std::max(watched, std::ssize(query.watched));
    std::ranges::transform(spans, query.ranges, spans.begin(), covering);
  }
  if (context.is_accelerated()) {
    constexpr std::int64_t kMinListSize = 128;  // Fits Whisper's languages or banned tokens.
    if (count > 1) count = size_bucket(count, 8);
    banned = size_bucket(banned, kMinListSize);
    watched = size_bucket(watched, kMinListSize);
  }
  count = std::min(count, vocabulary);
  for (TokenRange& span : spans) {
    if (!span.empty() && span.end - span.begin < count) span = {0, in_blocks(vocabulary)};
  }
}

// The lists are padded with a token past the vocabulary, which no range holds.
void Selection::write(const search::Query& query, std::span<std::int32_t> row) const {
  std::ranges::fill(row, static_cast<std::int32_t>(vocabulary));
  const auto& [first, second] = query.ranges;
  std::ranges::copy(std::array{first.begin, first.end, second.begin, second.end}, row.begin());
  std::ranges::copy(query.banned, row.begin() + 4);
  std::ranges::copy(query.watched, row.begin() + 4 + banned);
}

void Selection::operator()(const at::Tensor& logits, const at::Tensor& queries,
                           const at::Tensor& answers) const {
  const auto parts = queries.split_with_sizes({2, 2, banned, watched}, 1);
  const at::Tensor scores =
      at::constant_pad_nd(logits, {0, in_blocks(vocabulary + 1) - vocabulary}, search::kRuledOut);
  const at::Tensor ruled_out = scores.slice(1, -1);
  answers.slice(0, answer_height(0)).copy_(scores.gather(1, parts[3]).t());
  write_total(answers[0], scores.narrow(1, 0, 1),
              scores.log_softmax(1, at::kFloat).narrow(1, 0, 1));
  scores.scatter_(1, parts[2], search::kRuledOut);

  for (std::size_t i = 0; i < spans.size(); ++i) {
    const auto [begin, end] = spans.at(i);
    if (begin == end) continue;
    const at::Tensor reached = at::arange(begin, end, queries.options()).ge(parts[i].unsqueeze(2));
    const at::Tensor allowed = at::where(reached.select(1, 0).gt(reached.select(1, 1)),
                                         scores.slice(1, begin, end), ruled_out);
    const auto [values, places] = best_of(allowed, count);
    const at::Tensor lines = answers.slice(0, 1 + (i == 0 ? 0 : 1 + (2 * count)));
    write_total(lines[0], values.narrow(1, 0, 1),
                allowed.log_softmax(1, at::kFloat).gather(1, places.narrow(1, 0, 1)));
    lines.narrow(0, 1, count).copy_(places.t());  // f32 represents any token ID exactly.
    lines.narrow(0, 1 + count, count).copy_(values.t());
  }
}

search::Answer Selection::read(const search::Query& query, const at::Tensor& answers,
                               std::int64_t row) const {
  const auto numbers = answers.accessor<float, 2>();
  std::int64_t line = 0;
  search::Answer answer{.total = numbers[line++][row]};
  for (std::size_t which = 0; which < spans.size(); ++which, line += 1 + (2 * count)) {
    if (query.ranges.at(which).empty()) continue;
    search::RangeAnswer& range = answer.ranges.at(which);
    for (std::int64_t i = 1; i <= std::min(count, static_cast<std::int64_t>(query.count)); ++i) {
      const float logit = numbers[line + count + i][row];
      if (logit == search::kRuledOut) break;
      const auto place = static_cast<std::int32_t>(numbers[line + i][row]);
      range.best.push_back({spans.at(which).begin + place, logit});
    }
    if (!range.best.empty()) range.log_sum_exp = numbers[line][row];
  }
  while (answer.watched.size() < query.watched.size()) {
    answer.watched.push_back(numbers[line++][row]);
  }
  return answer;
}

}  // namespace pinna::nn

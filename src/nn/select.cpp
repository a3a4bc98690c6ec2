#include "nn/select.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>

#include <algorithm>

#include "kernels/peak.hpp"

namespace pinna::nn {
namespace {

using search::kRuledOut;

// The ranges, then the places of the watched tokens, then those of the banned: one upload each way.
std::vector<float> ask_aten(const Context& context, const at::Tensor& logits,
                            std::span<const search::Query> queries, std::int64_t count) {
  const std::int64_t rows = logits.size(0);
  const std::int64_t vocabulary = logits.size(1);
  std::vector<std::int64_t> numbers;
  for (const auto& query : queries) {
    for (const auto& range : query.ranges) numbers.insert(numbers.end(), {range.begin, range.end});
  }
  const auto add_places = [&](auto list) {
    for (std::int64_t row = 0; row < rows; ++row) {
      for (const std::int32_t token : queries[row].*list) {
        numbers.push_back((row * vocabulary) + token);
      }
    }
    return std::ssize(numbers);
  };
  const std::int64_t watched_end = add_places(&search::Query::watched);
  add_places(&search::Query::banned);

  const at::Tensor uploaded = context.upload(numbers);
  const at::Tensor scores = logits.to(at::kFloat);
  const at::Tensor watched =
      scores.view(-1).index_select(0, uploaded.slice(0, 4 * rows, watched_end));
  const at::Tensor totals = scores.logsumexp(-1, true);
  scores.view(-1).index_fill_(0, uploaded.slice(0, watched_end), kRuledOut);
  const at::Tensor ranges = uploaded.slice(0, 0, 4 * rows).view({rows, 2, 2, 1});
  const at::Tensor all = at::arange(vocabulary, uploaded.options());
  const at::Tensor outside = all.lt(ranges.select(2, 0)).logical_or_(all.ge(ranges.select(2, 1)));
  const at::Tensor allowed =
      scores.unsqueeze(1).expand(outside.sizes()).masked_fill(outside, kRuledOut);
  const auto [values, tokens] = count == 1 ? allowed.max(-1, true) : allowed.topk(count);
  // f32 holds any token number exactly.
  const at::Tensor best = at::cat({allowed.logsumexp(-1, true), tokens.to(at::kFloat), values}, -1);
  return context.download(at::cat({at::cat({totals, best.flatten(1)}, 1).flatten(), watched}));
}

std::vector<search::Answer> answer_with_aten(const Context& context, const at::Tensor& logits,
                                             std::span<const search::Query> queries) {
  std::size_t count = 1;
  for (const auto& query : queries) count = std::max(count, query.count);
  count = std::min<std::size_t>(count, logits.size(1));
  const std::vector<float> numbers =
      ask_aten(context, logits, queries, static_cast<std::int64_t>(count));

  std::vector<search::Answer> answers(queries.size());
  const float* next = numbers.data();
  for (std::size_t row = 0; row < answers.size(); ++row) {
    answers[row].total = *next++;
    for (search::RangeAnswer& range : answers[row].ranges) {
      range.log_sum_exp = *next++;
      for (std::size_t i = 0;
           i < std::min(count, queries[row].count) && next[count + i] != kRuledOut; ++i) {
        range.best.push_back({static_cast<std::int32_t>(next[i]), next[count + i]});
      }
      next += 2 * count;
    }
  }
  for (std::size_t row = 0; row < answers.size(); ++row) {
    answers[row].watched.assign(next, next + queries[row].watched.size());
    next += queries[row].watched.size();
  }
  return answers;
}

search::Answer answer_with_kernels(kernels::Isa isa, std::span<float> logits,
                                   const search::Query& query) {
  search::Answer answer;
  for (const std::int32_t token : query.watched) answer.watched.push_back(logits[token]);
  if (query.wants_total) answer.total = kernels::find_peaks(isa, logits, 1).log_sum_exp;
  for (const std::int32_t token : query.banned) logits[token] = kRuledOut;
  for (std::size_t i = 0; i < answer.ranges.size(); ++i) {
    const search::TokenRange range = query.ranges.at(i);
    if (range.empty()) continue;
    const auto part = logits.subspan(range.begin, range.end - range.begin);
    const kernels::Peaks peaks = kernels::find_peaks(isa, part, query.count);
    answer.ranges.at(i).log_sum_exp = peaks.log_sum_exp;
    for (const std::size_t place : peaks.places) {
      answer.ranges.at(i).best.push_back(
          {range.begin + static_cast<std::int32_t>(place), part[place]});
    }
  }
  return answer;
}

}  // namespace

std::vector<search::Answer> answer(const Context& context, const at::Tensor& logits,
                                   std::span<const search::Query> queries) {
  if (context.cpu() == nullptr) return answer_with_aten(context, logits, queries);
  std::vector<search::Answer> answers(queries.size());
  auto* all = logits.mutable_data_ptr<float>();
  const std::size_t vocabulary = logits.size(1);
  context.cpu()->parallel(queries.size(), [&](std::size_t row, std::size_t /*thread*/) {
    answers[row] = answer_with_kernels(context.cpu()->isa(), {all + (row * vocabulary), vocabulary},
                                       queries[row]);
  });
  return answers;
}

}  // namespace pinna::nn

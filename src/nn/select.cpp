#include "nn/select.hpp"

#include <ATen/ops/empty.h>

#include "kernels/top_k.hpp"
#include "nn/selection.hpp"

namespace pinna::nn {
namespace {

using search::kRuledOut;

std::vector<search::Answer> answer_with_aten(const Context& context, const at::Tensor& logits,
                                             std::span<const search::Query> queries) {
  const Selection selection(context, queries, logits.size(1));
  const at::Tensor rows =
      at::empty({std::ssize(queries), selection.query_width()}, context.options().dtype(at::kInt));
  context.upload_integers(rows, [&](std::size_t row, std::span<std::int32_t> numbers) {
    selection.write(queries[row], numbers);
  });
  const at::Tensor columns =
      context.in_f32().empty({selection.answer_height(selection.watched), rows.size(0)});
  selection(logits, rows.to(at::kLong), columns);
  const at::Tensor host = context.to_host(columns);
  std::vector<search::Answer> answers(queries.size());
  for (std::int64_t row = 0; row < std::ssize(queries); ++row) {
    answers[row] = selection.read(queries[row], host, row);
  }
  return answers;
}

search::Answer answer_with_kernels(kernels::Isa isa, std::span<float> logits,
                                   const search::Query& query) {
  search::Answer answer;
  for (const std::int32_t token : query.watched) answer.watched.push_back(logits[token]);
  if (query.wants_total) answer.total = kernels::top_k(isa, logits, 1).log_sum_exp;
  for (const std::int32_t token : query.banned) logits[token] = kRuledOut;
  for (std::size_t i = 0; i < answer.ranges.size(); ++i) {
    const search::TokenRange range = query.ranges.at(i);
    if (range.empty()) continue;
    const auto part = logits.subspan(range.begin, range.end - range.begin);
    const kernels::TopK peaks = kernels::top_k(isa, part, query.count);
    answer.ranges.at(i).log_sum_exp = peaks.log_sum_exp;
    for (const std::size_t place : peaks.indices) {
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

#include "nn/frame_scores.hpp"

#include <ATen/ops/stack.h>

#include "kernels/top_k.hpp"

namespace pinna::nn {
namespace {

template <class Take>
void for_each_row_top_k(kernels::Cpu& cpu, const at::Tensor& logits, std::size_t count,
                        const Take& take) {
  const std::size_t width = logits.size(1);
  const std::size_t rows = logits.size(0);
  const std::size_t rows_per_task = kernels::divide_up(1 << 14, width);
  cpu.parallel(kernels::divide_up(rows, rows_per_task),
               [&](std::size_t task, std::size_t /*thread*/) {
                 for (std::size_t row = task * rows_per_task;
                      row < std::min(rows, (task + 1) * rows_per_task); ++row) {
                   const std::span values(logits.const_data_ptr<float>() + (row * width), width);
                   take(row, values, kernels::top_k(cpu.isa(), values, count));
                 }
               });
}

// f32 represents any token ID exactly.
at::Tensor find_best(const Context& context, const at::Tensor& logits, std::int64_t count) {
  if (context.cpu() == nullptr) {
    const at::Tensor all = logits.log_softmax(-1, at::kFloat);
    const auto [logprobs, ids] = count == 1 ? all.max(-1, true) : all.topk(count);
    return at::stack({ids.to(at::kFloat), logprobs}, -1);
  }
  at::Tensor best = context.empty({logits.size(0), logits.size(1), count, 2});
  auto* numbers = best.mutable_data_ptr<float>();
  for_each_row_top_k(*context.cpu(), logits.flatten(0, 1), count,
                     [&](std::size_t row, auto values, const kernels::TopK& peaks) {
                       float* next = numbers + (2 * row * count);
                       for (std::int64_t i = 0; i < count; ++i) {
                         const bool found = i < std::ssize(peaks.indices);
                         *next++ = found ? static_cast<float>(peaks.indices[i]) : 0;
                         *next++ = found ? values[peaks.indices[i]] - peaks.log_sum_exp
                                         : search::kRuledOut;
                       }
                     });
  return best;
}

}  // namespace

BestTokens::BestTokens(const Context& context, const at::Tensor& logits, std::int64_t count)
    : found_(context.scope().start_download(find_best(context, logits, count))) {}

std::vector<search::Candidate> BestTokens::of(std::int64_t window, std::int64_t frames,
                                              std::int64_t count) const {
  const at::Tensor host = found_.get();
  const auto numbers = host.accessor<float, 4>();
  std::vector<search::Candidate> best;
  best.reserve(frames * count);
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    for (std::int64_t rank = 0; rank < count; ++rank) {
      const auto pair = numbers[window][frame][rank];
      best.push_back({static_cast<std::int32_t>(pair[0]), pair[1]});
    }
  }
  return best;
}

at::Tensor logprobs_at(const Context& context, const at::Tensor& logits,
                       std::span<const std::int64_t> indices) {
  if (context.cpu() == nullptr) {
    return logits.log_softmax(-1, at::kFloat).view(-1).index_select(0, context.upload(indices));
  }
  std::vector<float> totals(logits.size(0));
  for_each_row_top_k(*context.cpu(), logits, 1,
                     [&](std::size_t row, auto /*values*/, const kernels::TopK& peaks) {
                       totals[row] = peaks.log_sum_exp;
                     });
  at::Tensor logprobs = context.empty({std::ssize(indices)});
  std::ranges::transform(indices, logprobs.mutable_data_ptr<float>(), [&](std::int64_t place) {
    return logits.const_data_ptr<float>()[place] - totals[place / logits.size(1)];
  });
  return logprobs;
}

}  // namespace pinna::nn

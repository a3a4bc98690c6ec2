#include "nn/frame_scores.hpp"

#include <ATen/ops/stack.h>

#include "kernels/peak.hpp"

namespace pinna::nn {
namespace {

template <class Take>
void for_row_peaks(kernels::Cpu& cpu, const at::Tensor& logits, std::size_t count,
                   const Take& take) {
  const std::size_t width = logits.size(1);
  const std::size_t rows = logits.size(0);
  const std::size_t rows_per_task = kernels::divide_up(1 << 14, width);
  cpu.parallel(kernels::divide_up(rows, rows_per_task),
               [&](std::size_t task, std::size_t /*thread*/) {
                 for (std::size_t row = task * rows_per_task;
                      row < std::min(rows, (task + 1) * rows_per_task); ++row) {
                   const std::span values(logits.const_data_ptr<float>() + (row * width), width);
                   take(row, values, kernels::find_peaks(cpu.isa(), values, count));
                 }
               });
}

}  // namespace

std::vector<search::Candidate> best_tokens(const Context& context, const at::Tensor& logits,
                                           std::int64_t count) {
  std::vector<search::Candidate> best(logits.size(0) * count);
  if (context.cpu() != nullptr) {
    for_row_peaks(*context.cpu(), logits, count,
                  [&](std::size_t row, auto values, const kernels::Peaks& peaks) {
                    for (std::size_t i = 0; i < peaks.places.size(); ++i) {
                      best[(row * count) + i] = {static_cast<std::int32_t>(peaks.places[i]),
                                                 values[peaks.places[i]] - peaks.log_sum_exp};
                    }
                  });
    return best;
  }
  const at::Tensor all = logits.log_softmax(-1, at::kFloat);
  const auto [logprobs, ids] = count == 1 ? all.max(-1, true) : all.topk(count);
  const auto numbers = context.download(at::stack({ids.to(at::kFloat), logprobs}, -1));
  for (std::size_t i = 0; i < best.size(); ++i) {
    best[i] = {static_cast<std::int32_t>(numbers[2 * i]), numbers[(2 * i) + 1]};
  }
  return best;
}

std::vector<float> logprobs_at(const Context& context, const at::Tensor& logits,
                               std::span<const std::int64_t> places) {
  if (context.cpu() == nullptr) {
    return context.download(
        logits.log_softmax(-1, at::kFloat).view(-1).index_select(0, context.upload(places)));
  }
  std::vector<float> totals(logits.size(0));
  for_row_peaks(*context.cpu(), logits, 1,
                [&](std::size_t row, auto /*values*/, const kernels::Peaks& peaks) {
                  totals[row] = peaks.log_sum_exp;
                });
  std::vector<float> logprobs(places.size());
  std::ranges::transform(places, logprobs.begin(), [&](std::int64_t place) {
    return logits.const_data_ptr<float>()[place] - totals[place / logits.size(1)];
  });
  return logprobs;
}

}  // namespace pinna::nn

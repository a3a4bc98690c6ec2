#include "runner/autoregressive/head_sums.hpp"

#include <ATen/ops/reflection_pad1d.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/std_mean.h>

namespace pinna::runner {

search::PendingAlignment sum_heads(const nn::Context& context, const at::Tensor& scores) {
  constexpr std::int64_t kReach = search::Alignment::kMedianRadius;
  const std::int64_t frames = scores.size(2);
  const at::Tensor weights = scores.softmax(2);
  if (!context.is_accelerated() || frames <= kReach) {
    search::Alignment alignment(scores.size(1), frames);
    for (const at::Tensor& head : context.to_host(weights).unbind()) {
      alignment.add({head.mutable_data_ptr<float>(), static_cast<std::size_t>(head.numel())});
    }
    return [done = std::move(alignment)]() mutable { return std::move(done); };
  }
  const auto [spread, mean] = at::std_mean(weights, 1, /*unbiased=*/false, /*keepdim=*/true);
  const at::Tensor neighbours =
      at::reflection_pad1d(weights.sub(mean).div_(spread.add_(1e-20)), {kReach, kReach})
          .unfold(2, (2 * kReach) + 1, 1);
  // On CUDA, sorting is far faster than `median` for so few values.
  const at::Tensor smoothed = std::get<0>(neighbours.sort(3)).select(3, kReach);
  const auto sums = std::make_shared<PendingDownload>(
      context.scope().start_download(at::stack({smoothed.sum(0), weights.sum(0)})));
  return [sums, frames] {
    const at::Tensor host = sums->get();
    const std::span both(host.const_data_ptr<float>(), host.numel());
    return search::Alignment(frames, both.first(both.size() / 2), both.last(both.size() / 2));
  };
}

}  // namespace pinna::runner

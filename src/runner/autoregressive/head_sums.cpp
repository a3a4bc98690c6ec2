#include "runner/autoregressive/head_sums.hpp"

#include <ATen/ops/reflection_pad1d.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/std_mean.h>

namespace pinna::runner {
namespace {

std::pair<at::Tensor, at::Tensor> ordered(const at::Tensor& a, const at::Tensor& b) {
  return {a.minimum(b), a.maximum(b)};
}

// The median of each seven neighbours, by a network of comparisons. On CUDA, both `median` and
// `sort` are slow for so few values.
at::Tensor sliding_median(const at::Tensor& values) {
  static_assert(search::Alignment::kMedianRadius == 3);
  const auto from = [&](const at::Tensor& all, std::int64_t first) {
    return all.narrow(-1, first, values.size(-1) - 6);
  };
  // Six of them are three ordered pairs, whose lowest and highest values cannot be the median.
  const auto [lows, highs] = ordered(values.slice(-1, 0, -1), values.slice(-1, 1));
  const auto [low_first, low_second] = ordered(from(lows, 0), from(lows, 2));
  const auto [high_first, high_second] = ordered(from(highs, 0), from(highs, 2));
  const at::Tensor middle_low = from(lows, 4).clamp(low_first, low_second);
  const at::Tensor middle_high = from(highs, 4).clamp(high_first, high_second);
  const auto [third, fourth] = ordered(middle_low.maximum(high_first.minimum(from(highs, 4))),
                                       middle_high.minimum(low_second.maximum(from(lows, 4))));
  return from(values, 6).clamp(third, fourth);
}

}  // namespace

search::PendingAlignment sum_heads(const nn::Context& context, const at::Tensor& scores) {
  constexpr std::int64_t kReach = search::Alignment::kMedianRadius;
  const std::int64_t frames = scores.size(2);
  const at::Tensor weights = scores.softmax(2, at::kFloat);
  if (!context.is_accelerated() || frames <= kReach) {
    search::Alignment alignment(scores.size(1), frames);
    for (const at::Tensor& head : context.to_host(weights).unbind()) {
      alignment.add({head.mutable_data_ptr<float>(), static_cast<std::size_t>(head.numel())});
    }
    return [done = std::move(alignment)]() mutable { return std::move(done); };
  }
  const auto [spread, mean] = at::std_mean(weights, 1, /*unbiased=*/false, /*keepdim=*/true);
  const at::Tensor standard = weights.sub(mean).div_(spread.add_(1e-20));
  const at::Tensor smoothed = sliding_median(at::reflection_pad1d(
      standard.to(scores.element_size() == 2 ? at::kHalf : at::kFloat), {kReach, kReach}));
  const auto sums = std::make_shared<PendingDownload>(context.scope().start_download(
      at::stack({smoothed.sum(0, false, at::kFloat), weights.sum(0)})));
  return [sums, frames] {
    const at::Tensor host = sums->get();
    const std::span both(host.const_data_ptr<float>(), host.numel());
    return search::Alignment(frames, both.first(both.size() / 2), both.last(both.size() / 2));
  };
}

}  // namespace pinna::runner

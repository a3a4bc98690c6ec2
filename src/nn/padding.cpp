#include "nn/padding.hpp"

#include <ATen/ops/arange.h>

#include <algorithm>

#include "nn/mask.hpp"

namespace pinna::nn {

PaddingMask::PaddingMask(const Context& context, std::span<const std::int64_t> lengths,
                         std::int64_t time) {
  if (std::ranges::min(lengths) >= time) return;
  const at::Tensor ends = context.upload(lengths);
  mask_ = at::arange(time, ends.options()).ge(ends.unsqueeze(1));
}

at::Tensor PaddingMask::zero(at::Tensor batch) const {
  if (!any()) return batch;
  at::DimVector shape(mask_.sizes());
  shape.resize(batch.dim(), 1);
  return batch.masked_fill_(mask_.view(shape), 0);
}

Padding::Padding(const Context& context, std::span<const std::int64_t> lengths)
    : ends(context, lengths, std::ranges::max(lengths)) {
  if (ends.any()) keys = additive_mask(context, ends.mask().view({std::ssize(lengths), 1, 1, -1}));
}

}  // namespace pinna::nn

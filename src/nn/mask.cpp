#include "nn/mask.hpp"

#include <ATen/ops/arange.h>

namespace pinna::nn {

at::Tensor empty_mask(const Context& context, at::IntArrayRef shape) {
  std::vector<std::int64_t> padded = shape.vec();
  padded.back() = context.aligned(shape.back());
  return context.empty(padded).narrow(-1, 0, shape.back());
}

at::Tensor additive_mask(const Context& context, const at::Tensor& hidden) {
  return empty_mask(context, hidden.sizes()).zero_().masked_fill_(hidden, kMaskedScore);
}

at::Tensor length_mask(const Context& context, std::span<const std::int64_t> lengths,
                       std::int64_t keys) {
  const at::Tensor ends = context.upload(lengths).view({-1, 1, 1, 1});
  return additive_mask(context, at::arange(keys, ends.options()).ge(ends));
}

at::Tensor for_groups(const Context& context, const at::Tensor& mask, std::int64_t groups) {
  if (groups == 1 || mask.size(2) == 1) return mask;
  at::Tensor all = empty_mask(context, {mask.size(0), 1, mask.size(2) * groups, mask.size(3)});
  all.unflatten(2, {-1, groups}).copy_(mask.unsqueeze(3));
  return all;
}

}  // namespace pinna::nn

#include "nn/mask.hpp"

namespace pinna::nn {

at::Tensor empty_mask(const Context& context, at::IntArrayRef shape) {
  std::vector<std::int64_t> padded = shape.vec();
  padded.back() = context.aligned(shape.back());
  return context.empty(padded).narrow(-1, 0, shape.back());
}

at::Tensor additive_mask(const Context& context, const at::Tensor& hidden) {
  return empty_mask(context, hidden.sizes()).zero_().masked_fill_(hidden, kMaskedScore);
}

}  // namespace pinna::nn

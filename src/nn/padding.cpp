#include "nn/padding.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/pad_sequence.h>

#include <algorithm>
#include <utility>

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

Padding::Padding(const Context& context, std::span<const std::int64_t> lengths) {
  if (lengths.size() == 1) return;
  if (context.cpu() != nullptr) {
    joined_lengths.assign(lengths.begin(), lengths.end());
    return;
  }
  ends = {context, lengths, std::ranges::max(lengths)};
  if (ends.any()) keys = additive_mask(context, ends.mask().view({std::ssize(lengths), 1, 1, -1}));
}

void Padding::for_sequences(const at::Tensor& joined,
                            const std::function<void(std::int64_t, std::int64_t)>& body) const {
  require_one_sequence(joined);
  if (joined_lengths.empty()) return body(0, joined.size(1));
  for (std::int64_t first = 0; const std::int64_t length : joined_lengths) {
    body(std::exchange(first, first + length), length);
  }
}

at::Tensor Padding::padded(const at::Tensor& batch) const {
  if (joined_lengths.empty()) return batch;
  return at::pad_sequence(batch[0].split_with_sizes(joined_lengths), /*batch_first=*/true);
}

}  // namespace pinna::nn

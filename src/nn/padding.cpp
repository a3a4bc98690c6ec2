#include "nn/padding.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>

#include <algorithm>
#include <utility>

#include "nn/mask.hpp"

namespace pinna::nn {

PaddingMask::PaddingMask(const Context& context, std::span<const std::int64_t> lengths,
                         std::int64_t time)
    : first_(std::ranges::min(lengths)) {
  if (first_ >= time) return;
  const at::Tensor ends = context.upload(lengths);
  mask_ = at::arange(time, ends.options()).ge(ends.unsqueeze(1));
}

at::Tensor PaddingMask::zero(at::Tensor batch) const {
  if (!any()) return batch;
  at::DimVector shape(mask_.sizes());
  shape.resize(batch.dim(), 1);
  batch.slice(1, first_).masked_fill_(mask_.view(shape).slice(1, first_), 0);
  return batch;
}

Padding::Padding(const Context& context, std::span<const std::int64_t> lengths, std::int64_t time) {
  if (context.cpu() != nullptr) {
    if (lengths.size() > 1) joined_lengths.assign(lengths.begin(), lengths.end());
    return;
  }
  ends = {context, lengths, std::max(time, std::ranges::max(lengths))};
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

at::Tensor Padding::padded(const Context& context, const at::Tensor& batch) const {
  if (joined_lengths.empty()) return batch;
  at::Tensor apart =
      context.empty({std::ssize(joined_lengths), std::ranges::max(joined_lengths), batch.size(2)})
          .zero_();
  std::int64_t sequence = 0;
  for_sequences(batch, [&](std::int64_t first, std::int64_t length) {
    apart[sequence++].narrow(0, 0, length).copy_(batch[0].narrow(0, first, length));
  });
  return apart;
}

at::Tensor pad_steps(const Context& context, const at::Tensor& input, std::int64_t before,
                     std::int64_t after, double value) {
  if (context.cpu() == nullptr) return at::constant_pad_nd(input, {0, 0, before, after}, value);
  const std::int64_t time = input.size(1);
  at::Tensor padded = context.empty({input.size(0), before + time + after, input.size(2)});
  padded.narrow(1, 0, before).fill_(value);
  padded.narrow(1, before, time).copy_(input);
  padded.narrow(1, before + time, after).fill_(value);
  return padded;
}

at::Tensor align_steps(const Context& context, const at::Tensor& input) {
  const std::int64_t missing = context.aligned(input.size(1)) - input.size(1);
  return missing > 0 ? pad_steps(context, input, 0, missing) : input;
}

void zero_step_after(const Context& context, const at::Tensor& batch,
                     std::span<const std::int64_t> lengths) {
  const std::int64_t time = batch.size(1);
  std::vector<std::int64_t> steps;
  for (std::int64_t i = 0; i < std::ssize(lengths); ++i) {
    if (lengths[i] < time) steps.push_back((i * time) + lengths[i]);
  }
  if (steps.empty()) return;
  at::DimVector shape(batch.sizes().slice(1));
  shape.front() = -1;
  batch.view(shape).index_fill_(0, context.upload(steps), 0);
}

at::Tensor batched(const Context& context, std::vector<at::Tensor> parts) {
  if (context.cpu() != nullptr) return join_steps(context, parts);
  std::int64_t longest = 0;
  for (const at::Tensor& part : parts) longest = std::max(longest, part.size(1));
  for (at::Tensor& part : parts) {
    if (part.size(1) < longest) part = pad_steps(context, part, 0, longest - part.size(1));
  }
  return at::cat(parts);
}

at::Tensor join_steps(const Context& context, at::TensorList sequences) {
  std::int64_t time = 0;
  for (const at::Tensor& sequence : sequences) time += sequence.size(1);
  at::Tensor joined = context.empty({1, time, sequences.front().size(2)});
  return at::cat_out(joined, sequences, 1);
}

}  // namespace pinna::nn

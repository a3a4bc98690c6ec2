#include "nn/tensor_cache.hpp"

#include <ATen/ops/arange.h>

#include <algorithm>
#include <cmath>

#include "nn/attention.hpp"
#include "nn/mask.hpp"

namespace pinna::nn {

// New entries are zeroed, because a masked position still enters the sum and must be finite.
void grow(const Context& context, at::Tensor& tensor, at::IntArrayRef shape) {
  if (tensor.defined() && tensor.sizes() == shape) return;
  at::Tensor larger = context.empty(shape).zero_();
  if (tensor.defined()) larger.as_strided(tensor.sizes(), larger.strides()).copy_(tensor);
  tensor = std::move(larger);
}

bool TensorCache::reserve(const Context& context, std::int64_t slots, std::int64_t lanes) {
  if (slots <= slots_ && lanes <= lanes_) return false;
  slots_ = std::max(slots, slots_);
  lanes_ = std::max(lanes, lanes_);
  for (at::Tensor& layer : self_) {
    grow(context, layer, {slots_, shape_.tokens + 1, lanes_, 2 * shape_.width});
  }
  for (at::Tensor& layer : cross_) {
    grow(context, layer, {slots_, 2, shape_.heads, shape_.frames, size_});
  }
  if (!cross_.empty()) grow(context, cross_mask_, {slots_, 1, 1, context.aligned(shape_.frames)});
  if (!causal_.defined()) {
    causal_ =
        context.empty({shape_.tokens, context.aligned(shape_.tokens)}).fill_(kMaskedScore).triu_(1);
  }
  return true;
}

at::Tensor TensorCache::causal_mask(const at::Tensor& positions, std::int64_t length) const {
  return causal_.index_select(0, positions).narrow(1, 0, length);
}

void TensorCache::begin(Step step) {
  step_ = std::move(step);
  if (cross_.empty() || (shape_.is_thinned && step_.frames == shape_.frames)) return;
  step_.cross_mask = slots_of_step(cross_mask_).narrow(3, 0, step_.frames);
}

void TensorCache::begin_step(const at::Tensor& targets, const at::Tensor& positions,
                             Extent extent) {
  begin({targets, causal_mask(positions, extent.length).unflatten(0, {-1, 1, 1}), extent.frames});
}

void TensorCache::begin_beam_step(const Context& context, const at::Tensor& targets,
                                  const at::Tensor& writers, Extent extent) {
  const at::Tensor others = writers.unsqueeze(2).ne(at::arange(lanes_, writers.options()));
  const at::Tensor mask =
      additive_mask(context, others.view({-1, 1, lanes_, extent.length * lanes_}));
  begin({targets, for_groups(context, mask, shape_.groups), extent.frames, lanes_});
}

void TensorCache::begin_prefill(const Context& context, const at::Tensor& targets,
                                const at::Tensor& positions, Extent extent,
                                const at::Tensor& slot) {
  const at::Tensor mask = causal_mask(positions, extent.length).unflatten(0, {1, 1, -1});
  begin({targets, for_groups(context, mask, shape_.groups), extent.frames, 1, slot});
}

void TensorCache::set_cross(const Context& context, std::int64_t layer,
                            std::span<const std::size_t> windows, const at::Tensor& keys_values) {
  if (layer == 0) {
    admitted_slots_ = context.upload(std::vector<std::int64_t>(windows.begin(), windows.end()));
  }
  cross_[layer].index_copy_(0, admitted_slots_,
                            split_heads(keys_values, 2, shape_.heads).transpose(0, 1));
}

void TensorCache::set_cross_mask(const at::Tensor& mask) {
  cross_mask_.narrow(3, 0, mask.size(3)).index_copy_(0, admitted_slots_, mask);
}

at::Tensor TensorCache::self_attention(const Context& /*context*/, std::int64_t layer,
                                       const at::Tensor& qkv) {
  const std::int64_t queries = shape_.groups * shape_.width;
  self_[layer].flatten(0, 2).index_copy_(0, step_.targets, qkv.slice(1, queries));
  const at::Tensor used = self_[layer]
                              .narrow(1, 0, step_.mask.size(3) / step_.lanes)
                              .narrow(2, 0, step_.lanes)
                              .flatten(1, 2);
  const at::Tensor parts = split_heads(slots_of_step(used), 2, shape_.heads);
  return attend_in_groups(qkv.narrow(1, 0, queries), parts[0], parts[1], step_.mask);
}

at::Tensor TensorCache::cross_attention(const Context& /*context*/, std::int64_t layer,
                                        const at::Tensor& queries) {
  const at::Tensor used = slots_of_step(cross_[layer].narrow(3, 0, step_.frames));
  return attend_in_groups(queries, used.select(1, 0), used.select(1, 1), step_.cross_mask);
}

at::Tensor TensorCache::cross_scores(const Context& /*context*/, std::int64_t layer,
                                     std::int64_t head, const at::Tensor& queries) {
  const at::Tensor keys =
      slots_of_step(cross_[layer].select(1, 0).select(1, head).narrow(1, 0, step_.frames))[0];
  // This way round, the rows of the product are aligned whatever the number of frames.
  return keys.mm(queries.narrow(1, head * size_, size_).div(std::sqrt(size_)).t()).t();
}

at::Tensor TensorCache::slots_of_step(const at::Tensor& all) const {
  return step_.slot.defined() ? all.index_select(0, step_.slot)
                              : all.narrow(0, 0, step_.mask.size(0));
}

}  // namespace pinna::nn

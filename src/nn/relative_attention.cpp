#include "nn/relative_attention.hpp"

#include <ATen/ops/add.h>
#include <ATen/ops/constant_pad_nd.h>

#include <cmath>

#include "base/error.hpp"
#include "kernels/relative_attention.hpp"
#include "nn/attention.hpp"
#include "nn/linear.hpp"
#include "nn/mask.hpp"

namespace pinna::nn {

const at::Tensor& RelativePositions::sinusoids(const Context& context) {
  if (sinusoids_.defined()) return sinusoids_;
  std::vector<float> values;
  for (std::int64_t distance = longest_ - 1; distance > -longest_; --distance) {
    for (std::int64_t i = 0; i < width_; i += 2) {
      const double angle = static_cast<double>(distance) *
                           std::pow(1e-4, static_cast<double>(i) / static_cast<double>(width_));
      values.insert(values.end(),
                    {static_cast<float>(std::sin(angle)), static_cast<float>(std::cos(angle))});
    }
  }
  return sinusoids_ = context.upload(values).view({-1, width_});
}

RelativeAttention::RelativeAttention(const Context& context, std::int64_t heads,
                                     const Weights& weights, RelativePositions& distances)
    : heads_(heads),
      longest_(distances.longest()),
      content_bias_(context.upload(weights.content_bias)),
      position_bias_(context.upload(weights.position_bias)) {
  const auto project = [&] {
    const Context plain(context.scope(), context.dtype(), context.cpu());
    return Linear(plain, weights.projection, {})(plain, distances.sinusoids(plain));
  };
  if (context.cpu() == nullptr) {
    // The extra rows let a sequence of any length take an aligned number of rows.
    keys_ = at::constant_pad_nd(project(), {0, 0, 0, context.aligned(1)});
    return;
  }
  const auto per_head = static_cast<std::int64_t>(kernels::RelativeKeys::per_head(longest_));
  const kernels::WeightSource shape{static_cast<std::size_t>(heads * per_head),
                                    weights.projection.outputs / heads};
  keys_ = context.packer().pack_derived(weights.projection, shape, [&] {
    const at::Tensor by_head = project().unflatten(1, {heads, -1}).transpose(0, 1);
    const at::Tensor rows = at::constant_pad_nd(by_head, {0, 0, 0, per_head - by_head.size(1)});
    return host_matrix(context.download(rows), shape.outputs);
  });
}

at::Tensor RelativeAttention::operator()(const Context& context, const at::Tensor& qkv,
                                         const Padding& padding) const {
  const std::int64_t width = qkv.size(2) / 3;
  const std::int64_t size = width / heads_;
  const auto check = [&](std::int64_t length) {
    if (length > longest_) fail(ErrorCode::internal, "a sequence is longer than its distances");
    return length;
  };
  if (const auto* packed = std::get_if<kernels::PackedWeights>(&keys_)) {
    const at::Tensor rows = qkv.contiguous();
    at::Tensor output = context.empty({1, qkv.size(1), width});
    padding.for_sequences(rows, [&](std::int64_t first, std::int64_t length) {
      kernels::relative_attention(
          *context.cpu(), rows.const_data_ptr<float>() + (first * 3 * width), check(length),
          {static_cast<std::size_t>(heads_), static_cast<std::size_t>(size)},
          {packed, static_cast<std::size_t>(longest_), content_bias_.const_data_ptr<float>(),
           position_bias_.const_data_ptr<float>()},
          output.mutable_data_ptr<float>() + (first * width));
    });
    return output;
  }
  const std::int64_t length = check(qkv.size(1));
  const std::int64_t count = context.aligned((2 * length) - 1);
  const at::Tensor used = std::get<at::Tensor>(keys_).narrow(0, longest_ - length, count);
  const at::Tensor parts = split_heads(qkv, 3, heads_);
  const at::Tensor by_distance = parts[0]
                                     .add(position_bias_.view({heads_, 1, size}))
                                     .div_(std::sqrt(size))
                                     .matmul(used.view({count, heads_, size}).permute({1, 2, 0}))
                                     .contiguous();
  // The relative shift: each query's scores start one column before those of the previous query.
  const at::Tensor by_key =
      by_distance.as_strided({qkv.size(0), heads_, length, length},
                             {heads_ * length * count, length * count, count - 1, 1}, length - 1);
  at::Tensor bias = empty_mask(context, by_key.sizes());
  padding.keys.defined() ? at::add_out(bias, by_key, padding.keys) : bias.copy_(by_key);
  return attend(parts[0].add(content_bias_.view({heads_, 1, size})), parts[1], parts[2], bias);
}

}  // namespace pinna::nn

#include "nn/relative_attention.hpp"

#include <ATen/ops/bmm.h>
#include <ATen/ops/constant_pad_nd.h>

#include <cmath>

#include "base/error.hpp"
#include "kernels/relative_attention.hpp"
#include "nn/attention.hpp"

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

RelativeAttention::RelativeAttention(const Context& context, std::int64_t heads, Linear qkv,
                                     const Weights& weights, RelativePositions& distances)
    : qkv_(std::move(qkv)),
      heads_(heads),
      longest_(distances.longest()),
      content_bias_(context.upload(weights.content_bias)),
      position_bias_(context.upload(weights.position_bias)) {
  const auto project = [&] {
    const Context plain(context.scope(), context.dtype(), context.cpu());
    return Linear(plain, weights.projection, {})(plain, distances.sinusoids(plain));
  };
  if (context.cpu() == nullptr) {
    // Padding to an aligned time adds distances, which no real frame has.
    const std::int64_t added = context.aligned(longest_) - longest_;
    longest_ += added;
    keys_ = at::constant_pad_nd(project(), {0, 0, added, added})
                .div_(std::sqrt(content_bias_.size(0) / heads));
    qkv_.add_to_bias(content_bias_);
    position_bias_.sub_(content_bias_);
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

// Returns [batch, head, query, key] as a view of the scores for all distances, in which each
// query's keys begin a column before those of the previous query. Attention reads only aligned rows
// in place. So the queries go in `group` products, each with the distances shifted by one more, and
// the rest of the shift is a whole group of columns at a time.
at::Tensor RelativeAttention::position_scores(const Context& context,
                                              const at::Tensor& queries) const {
  const std::int64_t group = context.aligned(1);
  const std::int64_t batch = queries.size(0);
  const std::int64_t time = queries.size(1);
  if (time % group != 0) fail(ErrorCode::internal, "relative attention needs an aligned time");
  const std::int64_t size = queries.size(2) / heads_;
  const std::int64_t count = (2 * time) - group;
  const std::int64_t rows = batch * time / group;
  const at::Tensor all = context.empty({heads_, rows, group * (count + 1)});
  const at::Tensor grouped = queries.add(position_bias_).view({rows, group, heads_, size});
  for (std::int64_t i = 0; i < group; ++i) {
    const at::Tensor keys =
        std::get<at::Tensor>(keys_).narrow(0, longest_ - time + group - 1 - i, count);
    at::Tensor scores = all.narrow(2, i * count, count);
    at::bmm_out(scores, grouped.select(1, i).transpose(0, 1),
                keys.view({count, heads_, size}).permute({1, 2, 0}));
  }
  return all.as_strided({batch, heads_, time, time}, {time * (count + 1), all.stride(0), count, 1},
                        time - group);
}

at::Tensor RelativeAttention::operator()(const Context& context, const at::Tensor& input,
                                         const LayerNorm* norm, const Padding& padding) const {
  const at::Tensor qkv = qkv_(context, input, {.norm = norm});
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
  check(qkv.size(1));
  const at::Tensor bias = position_scores(context, qkv.narrow(2, 0, width));
  if (const std::int64_t first = padding.ends.first(); padding.ends.any()) {
    bias.slice(3, first).add_(padding.keys.slice(3, first));
  }
  const at::Tensor parts = split_heads(qkv, 3, heads_);
  return attend(parts[0], parts[1], parts[2], bias);
}

}  // namespace pinna::nn

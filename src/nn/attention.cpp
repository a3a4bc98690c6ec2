#include "nn/attention.hpp"

#include <ATen/SDPBackend.h>
#include <ATen/ops/_fused_sdp_choice.h>
#include <ATen/ops/_scaled_dot_product_efficient_attention.h>
#include <ATen/ops/_scaled_dot_product_flash_attention.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include "kernels/attention.hpp"

namespace pinna::nn {
namespace {

// On recent GPUs ATen chooses cuDNN, which compiles for a second or two for each new shape. Flash
// and efficient attention accept every input that cuDNN does, so they are called directly. ATen's
// switch for disabling cuDNN is global, and would affect the host program too.
at::Tensor by_head(const at::Tensor& queries, const at::Tensor& keys, const at::Tensor& values,
                   const std::optional<at::Tensor>& mask) {
  if (!queries.is_cuda() || at::_fused_sdp_choice(queries, keys, values, mask) !=
                                static_cast<std::int64_t>(at::SDPBackend::cudnn_attention)) {
    return at::scaled_dot_product_attention(queries, keys, values, mask);
  }
  if (!mask) return std::get<0>(at::_scaled_dot_product_flash_attention(queries, keys, values));
  const at::Tensor bias =
      mask->expand({queries.size(0), queries.size(1), queries.size(2), keys.size(2)});
  return std::get<0>(at::_scaled_dot_product_efficient_attention(queries, keys, values, bias,
                                                                 /*compute_log_sumexp=*/false));
}

}  // namespace

at::Tensor split_heads(const at::Tensor& input, std::int64_t parts, std::int64_t heads) {
  return input.view({input.size(0), input.size(1), parts, heads, -1}).permute({2, 0, 3, 1, 4});
}

at::Tensor attend(const at::Tensor& queries, const at::Tensor& keys, const at::Tensor& values,
                  const at::Tensor& mask) {
  return by_head(queries, keys, values, mask.defined() ? std::optional(mask) : std::nullopt)
      .transpose(1, 2)
      .flatten(2);
}

// The heads that share keys count as further queries, so the keys are neither copied nor read
// twice.
at::Tensor attend_in_groups(const at::Tensor& queries, const at::Tensor& keys,
                            const at::Tensor& values, const at::Tensor& mask) {
  const at::Tensor heads = queries.reshape({keys.size(0), -1, keys.size(1), keys.size(3)});
  return attend(heads.transpose(1, 2), keys, values, mask).reshape(queries.sizes());
}

at::Tensor self_attention(const Context& context, const at::Tensor& qkv, std::int64_t heads,
                          const Padding& padding) {
  if (context.cpu() == nullptr) {
    const at::Tensor parts = split_heads(qkv, 3, heads);
    return attend(parts[0], parts[1], parts[2], padding.keys);
  }
  const std::int64_t width = qkv.size(2) / 3;
  const at::Tensor rows = qkv.contiguous();
  at::Tensor output = context.empty({1, qkv.size(1), width});
  padding.for_sequences(rows, [&](std::int64_t first, std::int64_t length) {
    kernels::self_attention(
        *context.cpu(), rows.const_data_ptr<float>() + (first * 3 * width), length,
        {static_cast<std::size_t>(heads), static_cast<std::size_t>(width / heads)},
        output.mutable_data_ptr<float>() + (first * width), padding.repeated);
  });
  return output;
}

}  // namespace pinna::nn

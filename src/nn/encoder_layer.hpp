#pragma once

#include "nn/attention.hpp"
#include "nn/feed_forward.hpp"

namespace pinna::nn {

/// A transformer encoder's layer. It may overwrite its input.
struct EncoderLayer {
  std::int64_t heads;
  bool norms_first;  ///< True for pre-norm, and false for post-norm.
  LayerNorm attention_norm;
  Linear qkv;
  Linear attention_output;
  LayerNorm feed_forward_norm;
  FeedForward feed_forward;

  at::Tensor operator()(const Context& context, const at::Tensor& input,
                        const Padding& padding = {}) const {
    at::Tensor x = qkv(context, input, {.norm = norms_first ? &attention_norm : nullptr});
    x = self_attention(context, x, heads, padding);
    x = attention_output(context, x, {.residual = &input});
    if (norms_first) return feed_forward(context, x, &feed_forward_norm);
    x = attention_norm(context, x);
    return feed_forward_norm(context, feed_forward(context, x, nullptr));
  }
};

}  // namespace pinna::nn

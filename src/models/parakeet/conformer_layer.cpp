#include "models/parakeet/conformer_layer.hpp"

#include <cmath>

namespace pinna::parakeet {
namespace {

constexpr float kEpsilon = 1e-5F;

// A macaron feed-forward layer, with its residual factor of 0.5 folded into the second linear.
nn::FeedForward load_feed_forward(const EncoderConfig& config, const nn::Weights& weights) {
  return {(weights / "linear1").linear(config.hidden, config.width, config.linear_bias),
          (weights / "linear2").linear(config.width, config.hidden, config.linear_bias, 0.5F),
          nn::Activation::silu};
}

nn::RelativeAttention load_attention(const EncoderConfig& config, const nn::Weights& weights,
                                     nn::RelativePositions& distances) {
  const hub::Shape shape{config.heads, config.width / config.heads};
  return {weights.context(),
          config.heads,
          weights.fused({{"q_proj", config.linear_bias},
                         {"k_proj", config.linear_bias},
                         {"v_proj", config.linear_bias}},
                        config.width),
          {weights.values("bias_u", shape), weights.values("bias_v", shape),
           weights.matrix("relative_k_proj.weight", {config.width, config.width})},
          distances};
}

// The depthwise convolution, fused with the GLU before it and the batch norm after it.
nn::Depthwise load_convolution(const EncoderConfig& config, const nn::Weights& weights) {
  const std::int64_t width = config.width;
  auto taps = weights.values("depthwise_conv.weight", {width, 1, config.taps});
  auto bias = config.convolution_bias ? weights.values("depthwise_conv.bias", {width})
                                      : std::vector<float>(width);
  const auto scale = weights.values("norm.weight", {width});
  const auto shift = weights.values("norm.bias", {width});
  const auto mean = weights.values("norm.running_mean", {width});
  const auto variance = weights.values("norm.running_var", {width});
  for (std::int64_t c = 0; c < width; ++c) {
    const float factor = scale[c] / std::sqrt(variance[c] + kEpsilon);
    for (float& tap : std::span(taps).subspan(c * config.taps, config.taps)) tap *= factor;
    bias[c] = ((bias[c] - mean[c]) * factor) + shift[c];
  }
  return {weights.context(),
          nn::host_matrix(std::move(taps), width),
          bias,
          {.taps = config.taps, .is_gated = true}};
}

}  // namespace

ConformerLayer::ConformerLayer(const EncoderConfig& config, const nn::Weights& weights,
                               nn::RelativePositions& distances)
    : first_norm_((weights / "norm_feed_forward1").layer_norm(config.width, kEpsilon)),
      first_(load_feed_forward(config, weights / "feed_forward1")),
      attention_norm_((weights / "norm_self_att").layer_norm(config.width, kEpsilon)),
      attention_(load_attention(config, weights / "self_attn", distances)),
      attention_output_(
          (weights / "self_attn.o_proj").linear(config.width, config.width, config.linear_bias)),
      convolution_norm_((weights / "norm_conv").layer_norm(config.width, kEpsilon)),
      gates_((weights / "conv.pointwise_conv1")
                 .convolution(2 * config.width, config.width, 1, config.convolution_bias)),
      convolution_(load_convolution(config, weights / "conv")),
      convolution_output_((weights / "conv.pointwise_conv2")
                              .convolution(config.width, config.width, 1, config.convolution_bias)),
      second_norm_((weights / "norm_feed_forward2").layer_norm(config.width, kEpsilon)),
      second_(load_feed_forward(config, weights / "feed_forward2")),
      output_norm_((weights / "norm_out").layer_norm(config.width, kEpsilon)) {}

at::Tensor ConformerLayer::operator()(const nn::Context& context, const at::Tensor& input,
                                      const nn::Padding& padding) const {
  at::Tensor x = first_(context, input, &first_norm_);
  x = attention_output_(context, attention_(context, x, &attention_norm_, padding),
                        {.residual = &x});
  const at::Tensor gated = gates_(context, x, {.norm = &convolution_norm_, .is_convolved = true});
  x = convolution_output_(context,
                          convolution_.over_time(context, gated, padding, nn::Activation::silu),
                          {.residual = &x});
  return output_norm_(context, second_(context, x, &second_norm_));
}

}  // namespace pinna::parakeet

#include "models/sensevoice/encoder.hpp"

#include "models/sensevoice/features.hpp"
#include "nn/attention.hpp"
#include "nn/depthwise.hpp"
#include "nn/feed_forward.hpp"

namespace pinna::sensevoice {
namespace {

constexpr double kEpsilon = 1e-5;

// The inputs are scaled up, so the residual stream may overflow f16. It is therefore kept in f32,
// as are the norms that read it.
nn::LayerNorm load_norm(const nn::Weights& weights, std::int64_t width) {
  return {weights.context().in_f32(), weights.values("weight", {width}),
          weights.values("bias", {width}), kEpsilon};
}

// The FSMN block adds the values to their convolution, which is done by adding 1 to the middle tap.
nn::Depthwise load_fsmn(const Config& config, const nn::Weights& weights) {
  auto taps = weights.values("weight", {config.width, 1, config.taps});
  for (std::int64_t c = 0; c < config.width; ++c) taps[(c * config.taps) + (config.taps / 2)] += 1;
  return {weights.context(),
          nn::host_matrix(std::move(taps), config.width),
          std::vector<float>(config.width),
          {.taps = config.taps}};
}

// A SAN-M layer: self-attention in parallel with an FSMN memory block, which convolves the values.
class SanmLayer {
 public:
  SanmLayer(const Config& config, const nn::Weights& weights, std::int64_t inputs)
      : heads_(config.heads),
        attention_norm_(load_norm(weights / "norm1", inputs)),
        qkv_((weights / "self_attn.linear_q_k_v").linear(3 * config.width, inputs)),
        memory_(load_fsmn(config, weights / "self_attn.fsmn_block")),
        attention_output_((weights / "self_attn.linear_out").linear(config.width, config.width)),
        feed_forward_norm_(load_norm(weights / "norm2", config.width)),
        feed_forward_{(weights / "feed_forward.w_1").linear(config.hidden, config.width),
                      (weights / "feed_forward.w_2").linear(config.width, config.hidden),
                      nn::Activation::relu} {}

  at::Tensor operator()(const nn::Context& context, const at::Tensor& input,
                        const nn::Padding& padding) const {
    const at::Tensor qkv = qkv_(context, input, {.norm = &attention_norm_});
    const at::Tensor kept = memory_.over_time(context, qkv.chunk(3, 2)[2], padding).to(at::kFloat);
    if (kept.sizes() == input.sizes()) kept.add_(input);
    const at::Tensor x = attention_output_(
        context, nn::self_attention(context, qkv, heads_, padding), {.residual = &kept});
    return feed_forward_(context, x, &feed_forward_norm_);
  }

 private:
  std::int64_t heads_;
  nn::LayerNorm attention_norm_;
  nn::Linear qkv_;
  nn::Depthwise memory_;
  nn::Linear attention_output_;
  nn::LayerNorm feed_forward_norm_;
  nn::FeedForward feed_forward_;
};

class Encoder final : public runner::Encoder {
 public:
  Encoder(const Config& config, const nn::Weights& weights)
      : config_(config),
        features_(config, weights),
        lower_norm_(load_norm(weights / "encoder.after_norm", config.width)),
        upper_norm_(load_norm(weights / "encoder.tp_norm", config.width)),
        head_((weights / "ctc.ctc_lo").linear(std::ssize(config.pieces), config.width)) {
    lower_.emplace_back(config, weights / "encoder.encoders0.0", config.input_width());
    for (std::int64_t i = 0; i + 1 < config.lower_layers; ++i) {
      lower_.emplace_back(config, weights / "encoder.encoders" / i, config.width);
    }
    for (std::int64_t i = 0; i < config.upper_layers; ++i) {
      upper_.emplace_back(config, weights / "encoder.tp_encoders" / i, config.width);
    }
  }

  [[nodiscard]] runner::Encoded encode(const nn::Context& context,
                                       runner::Windows windows) const override {
    auto lengths =
        runner::lengths_of(windows, [&](std::int64_t samples) { return config_.frames(samples); });
    const nn::Padding padding(context, lengths);
    at::Tensor x =
        runner::through_front_end(context, windows, windows.size(),
                                  [&](runner::Windows some) { return features_(context, some); });
    for (const auto& layer : lower_) x = layer(context, x, padding);
    x = lower_norm_(context, x);
    for (const auto& layer : upper_) x = layer(context, x, padding);
    return {padding.padded(context, head_(context, x, {.norm = &upper_norm_})), std::move(lengths)};
  }

 private:
  const Config& config_;
  Features features_;
  std::vector<SanmLayer> lower_;
  nn::LayerNorm lower_norm_;
  std::vector<SanmLayer> upper_;
  nn::LayerNorm upper_norm_;
  nn::Linear head_;
};

}  // namespace

std::unique_ptr<runner::Encoder> make_encoder(const Config& config, const nn::Weights& weights) {
  return std::make_unique<Encoder>(config, weights);
}

}  // namespace pinna::sensevoice

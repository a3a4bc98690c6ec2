#include "models/wav2vec2/encoder.hpp"

#include <algorithm>

#include "models/wav2vec2/feature_extractor.hpp"
#include "models/wav2vec2/position_convolution.hpp"
#include "nn/encoder_layer.hpp"

namespace pinna::wav2vec2 {
namespace {

nn::EncoderLayer load_layer(const Config& config, const nn::Weights& layer) {
  const std::int64_t width = config.width;
  return {.heads = config.heads,
          .norms_first = config.norms_first,
          .attention_norm = (layer / "layer_norm").layer_norm(width, config.epsilon),
          .qkv = (layer / "attention").fused({{"q_proj"}, {"k_proj"}, {"v_proj"}}, width),
          .attention_output = (layer / "attention.out_proj").linear(width, width),
          .feed_forward_norm = (layer / "final_layer_norm").layer_norm(width, config.epsilon),
          .feed_forward = {(layer / "feed_forward.intermediate_dense").linear(config.hidden, width),
                           (layer / "feed_forward.output_dense").linear(width, config.hidden)}};
}

// The head is not quantised: it is small, and its error would directly affect the choice of tokens.
nn::Linear load_head(const Config& config, const nn::Weights& head) {
  const std::int64_t tokens = std::ssize(config.alphabet.spellings);
  return {head.context(), head.matrix("weight", {tokens, config.width}),
          head.values("bias", {tokens}), nn::Linear::Rounding::forbidden};
}

class Encoder final : public runner::Encoder {
 public:
  Encoder(const Config& config, const nn::Weights& weights)
      : config_(config),
        head_(load_head(config, weights / "lm_head")),
        extractor_(config, weights / "wav2vec2.feature_extractor"),
        projection_norm_((weights / "wav2vec2.feature_projection.layer_norm")
                             .layer_norm(config.convolutions.back().channels, config.epsilon)),
        projection_((weights / "wav2vec2.feature_projection.projection")
                        .linear(config.width, config.convolutions.back().channels)),
        positions_(config, weights / "wav2vec2.encoder.pos_conv_embed.conv"),
        norm_((weights / "wav2vec2.encoder.layer_norm").layer_norm(config.width, config.epsilon)) {
    for (std::int64_t i = 0; i < config.layers; ++i) {
      layers_.push_back(load_layer(config, weights / "wav2vec2.encoder.layers" / i));
    }
  }

  [[nodiscard]] runner::Encoded encode(const nn::Context& context,
                                       runner::Windows windows) const override {
    auto lengths =
        runner::lengths_of(windows, [&](std::int64_t samples) { return config_.frames(samples); });
    const nn::Padding padding(context, lengths);
    at::Tensor x =
        runner::through_front_end(context, windows, windows.size(), [&](runner::Windows some) {
          const at::Tensor frames = padding.ends.zero(
              projection_(context, extractor_(context, some), {.norm = &projection_norm_}));
          positions_.add_to(context, frames);
          return frames;
        });
    if (!config_.norms_first) x = norm_(context, x);
    for (const auto& layer : layers_) x = layer(context, x, padding);
    return {padding.padded(context,
                           head_(context, x, {.norm = config_.norms_first ? &norm_ : nullptr})),
            std::move(lengths)};
  }

 private:
  const Config& config_;
  nn::Linear head_;
  FeatureExtractor extractor_;
  nn::LayerNorm projection_norm_;
  nn::Linear projection_;
  PositionConvolution positions_;
  nn::LayerNorm norm_;
  std::vector<nn::EncoderLayer> layers_;
};

}  // namespace

std::unique_ptr<runner::Encoder> make_encoder(const Config& config, const nn::Weights& weights) {
  return std::make_unique<Encoder>(config, weights);
}

}  // namespace pinna::wav2vec2

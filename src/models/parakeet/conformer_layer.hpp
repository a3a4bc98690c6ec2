#pragma once

#include "models/parakeet/config.hpp"
#include "nn/depthwise.hpp"
#include "nn/feed_forward.hpp"
#include "nn/relative_attention.hpp"
#include "nn/weights.hpp"

namespace pinna::parakeet {

class ConformerLayer {
 public:
  ConformerLayer(const EncoderConfig& config, const nn::Weights& weights,
                 nn::RelativePositions& distances);

  at::Tensor operator()(const nn::Context& context, const at::Tensor& input,
                        const nn::Padding& padding) const;

 private:
  nn::LayerNorm first_norm_;
  nn::FeedForward first_;
  nn::LayerNorm attention_norm_;
  nn::RelativeAttention attention_;
  nn::Linear attention_output_;
  nn::LayerNorm convolution_norm_;
  nn::Linear gates_;
  nn::Depthwise convolution_;
  nn::Linear convolution_output_;
  nn::LayerNorm second_norm_;
  nn::FeedForward second_;
  nn::LayerNorm output_norm_;
};

}  // namespace pinna::parakeet

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/gpt2/token_tree.hpp"
#include "nn/embedding.hpp"
#include "nn/feed_forward.hpp"
#include "nn/weights.hpp"

namespace pinna::gpt2 {

struct Shape {
  std::int64_t vocabulary = 0;
  std::int64_t positions = 0;
  std::int64_t width = 0;
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  std::int64_t hidden = 0;
  double epsilon = 0;
  nn::Activation activation = nn::Activation::gelu_tanh;
  bool tied_output = true;
};

/// The rows whose logits exist at once.
inline constexpr std::int64_t kLogitRows = 96;

class Network {
 public:
  Network(const Shape& shape, const nn::Weights& root);

  /// Gives every node its log-probability, in one padded batch.
  void score(const nn::Context& context, std::span<TokenTree> trees) const;

 private:
  struct Layer {
    nn::LayerNorm attention_norm;
    nn::Linear qkv;
    nn::Linear attention_output;
    nn::LayerNorm feed_forward_norm;
    nn::FeedForward feed_forward;
  };

  Network(const Shape& shape, const nn::Weights& root, const nn::Weights& body);
  [[nodiscard]] at::Tensor hidden_states(const nn::Context& context,
                                         std::span<const TokenTree> trees) const;
  [[nodiscard]] at::Tensor logits(const nn::Context& context, const at::Tensor& hidden) const;

  std::int64_t heads_;
  nn::LayerNorm norm_;
  // A few channels of the last state are a hundred times the others, and would drown them in 8
  // bits. With kernels, they have a product of their own in f32.
  std::vector<std::int64_t> loud_channels_;
  std::optional<nn::Linear> loud_output_;
  nn::Linear output_;
  nn::Embedding tokens_;
  nn::Embedding positions_;
  std::vector<Layer> layers_;
};

}  // namespace pinna::gpt2

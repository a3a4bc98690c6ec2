#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/gpt2/token_tree.hpp"
#include "nn/transformer_decoder.hpp"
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

/// The maximum number of rows whose logits are held at once.
inline constexpr std::int64_t kLogitRows = 96;

class Network {
 public:
  Network(const Shape& shape, const nn::Weights& root);

  /// Scores one padded batch. The function that it returns waits, and sets every node's
  /// log-probability.
  [[nodiscard]] std::function<void()> score(const nn::Context& context,
                                            std::span<TokenTree> trees) const;

 private:
  [[nodiscard]] at::Tensor hidden_states(const nn::Context& context,
                                         std::span<const TokenTree> trees) const;

  std::int64_t heads_;
  nn::TransformerDecoder decoder_;
};

}  // namespace pinna::gpt2

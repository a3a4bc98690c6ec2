#pragma once

#include <vector>

#include "models/parakeet/config.hpp"
#include "models/parakeet/prior.hpp"
#include "nn/embedding.hpp"
#include "nn/weights.hpp"

namespace pinna::parakeet {

/// A transducer's LSTM over the tokens so far. A state is [2 * layers + 1, width]: each layer's
/// output and cell, and last the prediction, which is joined with a frame.
class Predictor {
 public:
  Predictor(const Config& config, const nn::Weights& weights);

  [[nodiscard]] at::Tensor empty_state(const nn::Context& context) const;
  /// Stacked states, each after its token.
  at::Tensor operator()(const nn::Context& context, const at::Tensor& states,
                        const at::Tensor& tokens) const;

 private:
  struct Layer {
    nn::Linear from_input;
    nn::Linear from_state;
  };

  std::int64_t width_;
  nn::Embedding embedding_;
  std::vector<Layer> layers_;
  nn::Linear projection_;
};

/// All of a transducer but its encoder.
struct DecoderNetwork {
  DecoderNetwork(const Config& config, const nn::Weights& weights);

  Predictor predictor;
  /// Scores the tokens and then the durations, from a frame plus a prediction after a ReLU.
  nn::Linear joint;
  Prior prior;
};

}  // namespace pinna::parakeet

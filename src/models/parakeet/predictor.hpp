#pragma once

#include <vector>

#include "models/parakeet/config.hpp"
#include "models/parakeet/prior.hpp"
#include "nn/embedding.hpp"
#include "nn/lstm.hpp"
#include "nn/weights.hpp"

namespace pinna::parakeet {

/// A transducer's prediction network: an LSTM over the tokens so far. A state is [2 * layers + 1,
/// width]: each layer's hidden and cell state, then the prediction for the joint network.
class Predictor {
 public:
  Predictor(const Config& config, const nn::Weights& weights);

  [[nodiscard]] at::Tensor empty_state(const nn::Context& context) const;
  /// Advances each of the stacked `states` by its token, and returns the new states.
  at::Tensor operator()(const nn::Context& context, const at::Tensor& states,
                        const at::Tensor& tokens) const;

 private:
  std::int64_t width_;
  nn::Embedding embedding_;
  std::vector<nn::LstmCell> layers_;
  nn::Linear projection_;
};

/// A transducer's prediction network, joint network and language prior.
struct DecoderNetwork {
  DecoderNetwork(const Config& config, const nn::Weights& weights);

  Predictor predictor;
  /// Maps ReLU(frame + prediction) to token logits followed by duration logits.
  nn::Linear joint;
  Prior prior;
};

}  // namespace pinna::parakeet

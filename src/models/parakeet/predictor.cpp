#include "models/parakeet/predictor.hpp"

#include <ATen/ops/stack.h>

namespace pinna::parakeet {

Predictor::Predictor(const Config& config, const nn::Weights& weights)
    : width_(config.transducer.width),
      embedding_(
          weights.context(),
          weights.matrix("embedding.weight", {std::ssize(config.alphabet.spellings), width_})),
      projection_((weights / "decoder_projector").linear(width_, width_)) {
  for (std::int64_t i = 0; i < config.transducer.layers; ++i) {
    const auto gates = [&](const char* kind) {
      return nn::Linear(weights.context(),
                        weights.matrix(concat("lstm.weight_", kind, "_l", i), {4 * width_, width_}),
                        weights.values(concat("lstm.bias_", kind, "_l", i), {4 * width_}));
    };
    layers_.push_back({gates("ih"), gates("hh")});
  }
}

at::Tensor Predictor::empty_state(const nn::Context& context) const {
  return context.empty({(2 * std::ssize(layers_)) + 1, width_}).zero_();
}

at::Tensor Predictor::operator()(const nn::Context& context, const at::Tensor& states,
                                 const at::Tensor& tokens) const {
  std::vector<at::Tensor> next;
  at::Tensor x = embedding_(context, tokens);
  for (const nn::LstmCell& layer : layers_) {
    const std::int64_t own = std::ssize(next);
    const auto [hidden, cell] =
        layer(context, x, {states.select(1, own), states.select(1, own + 1)});
    next.insert(next.end(), {hidden, cell});
    x = hidden;
  }
  next.push_back(projection_(context, x));
  return at::stack(next, 1);
}

DecoderNetwork::DecoderNetwork(const Config& config, const nn::Weights& weights)
    : predictor(config, weights / "decoder"),
      joint((weights / "joint.head")
                .linear(std::ssize(config.alphabet.spellings) +
                            std::ssize(config.transducer.rules.durations),
                        config.transducer.width)),
      prior(weights.context(), config) {}

}  // namespace pinna::parakeet

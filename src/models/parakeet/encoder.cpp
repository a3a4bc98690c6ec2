#include "models/parakeet/encoder.hpp"

#include "models/parakeet/conformer_layer.hpp"
#include "models/parakeet/front_end.hpp"
#include "nn/attention.hpp"

namespace pinna::parakeet {
namespace {

// The head is not quantised: it is small, and its error would directly affect the choice of tokens.
nn::Linear load_head(const Config& config, const nn::Weights& weights) {
  const nn::Weights head = weights / (config.is_transducer() ? "encoder_projector" : "ctc_head");
  hub::Shape shape{config.output_width(), config.width};
  if (!config.is_transducer()) shape.push_back(1);
  return {weights.context(), head.matrix("weight", shape), head.values("bias", {shape[0]}),
          nn::Linear::Rounding::forbidden};
}

class Encoder final : public runner::Encoder {
 public:
  Encoder(const Config& config, const nn::Weights& weights)
      : config_(config),
        front_end_(config, weights / "encoder.subsampling"),
        head_(load_head(config, weights)) {
    nn::RelativePositions distances(config.frames(kMaxWindowSamples), config.width);
    for (std::int64_t i = 0; i < config.layers; ++i) {
      layers_.emplace_back(config, weights / "encoder.layers" / i, distances);
    }
  }

  [[nodiscard]] runner::Encoded encode(const nn::Context& context,
                                       runner::Windows windows) const override {
    auto lengths =
        runner::lengths_of(windows, [&](std::int64_t samples) { return config_.frames(samples); });
    at::Tensor x =
        runner::through_front_end(context, windows, runner::front_end_group(context),
                                  [&](runner::Windows some) { return front_end_(context, some); });
    x = nn::align_steps(context, x);
    const nn::Padding padding(context, lengths, x.size(1));
    for (const auto& layer : layers_) x = layer(context, x, padding);
    x = padding.padded(context, head_(context, x)).narrow(1, 0, std::ranges::max(lengths));
    return {x, std::move(lengths)};
  }

 private:
  const Config& config_;
  FrontEnd front_end_;
  nn::Linear head_;
  std::vector<ConformerLayer> layers_;
};

}  // namespace

std::unique_ptr<runner::Encoder> make_encoder(const Config& config, const nn::Weights& weights) {
  return std::make_unique<Encoder>(config, weights);
}

}  // namespace pinna::parakeet

#pragma once

#include <span>
#include <vector>

#include "models/wav2vec2/config.hpp"
#include "nn/per_sequence_linear.hpp"
#include "nn/weights.hpp"
#include "runner/encoded.hpp"

namespace pinna::wav2vec2 {

inline constexpr std::int64_t kChunkFrames = 96;

/// The convolutions from samples to frames. Each window is normalised by its own samples, excluding
/// padding. The work is done in chunks, since the first layer's output is very large.
class FeatureExtractor {
 public:
  FeatureExtractor(const Config& config, const nn::Weights& weights);

  /// [window, frame, channel]
  at::Tensor operator()(const nn::Context& context, runner::Windows windows) const;

 private:
  /// The first layer's weights for one window.
  using Filters = nn::PerSequenceLinear::Parameters;

  [[nodiscard]] Filters first_filters(std::span<const float> samples) const;

  const Config& config_;
  std::vector<float> first_weights_;
  std::vector<float> first_bias_;
  std::vector<float> group_scale_;
  std::vector<float> group_shift_;
  std::vector<nn::Linear> later_layers_;
  std::vector<nn::LayerNorm> layer_norms_;
};

}  // namespace pinna::wav2vec2

#pragma once

#include "nn/cache_shape.hpp"

namespace pinna::nn {

/// The sizes of a `TransformerDecoder`.
struct DecoderShape {
  [[nodiscard]] std::int64_t key_width() const { return key_heads * head_size; }
  [[nodiscard]] std::int64_t query_width() const { return groups * key_width(); }

  /// Without cross-attention.
  [[nodiscard]] std::int64_t weights() const {
    const std::int64_t layer = (2 * (query_width() + key_width())) + ((is_gated ? 3 : 2) * hidden);
    return width * ((layers * layer) + ((is_tied ? 1 : 2) * vocabulary) + positions);
  }

  /// `frames` is the encoder's longest output, if there is cross-attention.
  [[nodiscard]] CacheShape cache(std::int64_t frames = 0) const {
    return {layers, key_heads, key_width(), positions, frames, groups};
  }

  std::int64_t vocabulary = 0;
  std::int64_t positions = 0;
  std::int64_t width = 0;
  std::int64_t layers = 0;
  std::int64_t hidden = 0;
  std::int64_t key_heads = 0;
  std::int64_t head_size = 0;
  std::int64_t groups = 1;  ///< How many query heads share each key head.
  bool is_gated = false;    ///< Its feed-forward layers have a gate.
  bool is_tied = true;      ///< One table holds the input's and the output's embeddings.
};

}  // namespace pinna::nn

#pragma once

#include <cstdint>

namespace pinna::nn {

/// The sizes of a decoder's KV cache. Each window has one slot for the keys and values of the
/// encoder's output, which all the sequences of its beam share, and each sequence has its own for
/// self-attention.
///
/// `PackedCache` and `TensorCache` implement it, with these members in common:
///
/// - `set_cross` stores [windows, frames, 2 * width] in those windows' slots.
/// - `self_attention` stores each row's key and value, and maps [rows, 3 * width] to [rows, width].
/// - `cross_attention` maps queries, [rows, width], to the same shape.
/// - `cross_scores` returns one head's scores before the softmax, [rows, frames], for one window.
struct CacheShape {
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  std::int64_t width = 0;
  std::int64_t tokens = 0;  ///< The maximum length of a sequence.
  std::int64_t frames = 0;  ///< The length of the encoder's output, if it is not thinned.
};

}  // namespace pinna::nn

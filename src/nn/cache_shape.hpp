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
/// - `self_attention` stores each row's key and value, which follow its queries, and attends.
/// - `cross_attention` maps queries, [rows, width], to the same shape.
/// - `cross_scores` returns one head's scores before the softmax, [rows, frames], for one window.
struct CacheShape {
  std::int64_t layers = 0;
  std::int64_t heads = 0;  ///< Of keys, as is `width`.
  std::int64_t width = 0;
  std::int64_t tokens = 0;  ///< The maximum length of a sequence.
  std::int64_t frames = 0;  ///< The encoder's longest output; 0 without cross-attention.
  std::int64_t groups = 1;  ///< How many query heads share each head of self-attention.
  bool is_thinned = false;  ///< A shorter output of the encoder is a `Thinning` of `frames`.
};

}  // namespace pinna::nn

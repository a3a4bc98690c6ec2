#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/attention.hpp"
#include "kernels/buffer.hpp"
#include "kernels/cpu.hpp"

namespace pinna::kernels {

/// The KV cache of one sequence in one layer, in 8 bits with a scale per position and head. A
/// decoder step reads the whole cache, so the cache's size determines the step's speed.
struct QuantizedCache {
  /// Positions and dimensions are stored in groups of this many.
  static constexpr std::size_t kGroup = 64;

  QuantizedCache(Heads shape, std::size_t positions);

  /// Copies positions `begin` to `end` from a cache of the same shape. The two caches must already
  /// agree before `begin`.
  void copy(const QuantizedCache& other, std::size_t begin, std::size_t end);

  Heads heads;
  std::size_t capacity;
  std::size_t key_size;  ///< The padded head size of the keys; `value_size` is the values'.
  std::size_t value_size;
  Buffer<std::int8_t> keys;    ///< [head][group of positions][pair of dimensions][position][2]
  Buffer<std::int8_t> values;  ///< [head][pair of positions][dimension][2]
  Buffer<float> key_scales;    ///< [head][position]
  Buffer<float> value_scales;
};

/// The first `length` positions of a cache.
struct CacheView {
  const QuantizedCache* cache = nullptr;
  std::size_t length = 0;
  RepeatedKeys repeated = {};

  [[nodiscard]] bool extends(const CacheView& other) const {
    return cache == other.cache && length >= other.length;
  }
};

/// Each row holds `groups` queries for each of a cache's heads, as [group][head][dimension].
struct Queries {
  const float* values = nullptr;
  std::size_t stride = 0;
  std::size_t groups = 1;
};

/// Writes `count` positions from `first` on, and leaves those after them undefined. Each row of
/// `keys_values` starts with a key, followed by a value.
void store(Cpu& cpu, QuantizedCache& cache, std::size_t first, const float* keys_values,
           std::size_t stride, std::size_t count);

/// Attends to each view with one row of `Queries`. Consecutive rows of one cache share a pass over
/// it, with bit-identical results. The output rows are contiguous.
void attend(Cpu& cpu, std::span<const CacheView> views, const float* queries, std::size_t stride,
            float* output, std::size_t groups = 1);

/// One head's scores before the softmax, [rows, length], for contiguous queries of all heads.
/// Repeated keys are scored like any other.
void attention_scores(Cpu& cpu, CacheView view, std::size_t head, const float* queries,
                      std::size_t rows, float* output);

}  // namespace pinna::kernels

#pragma once

#include <span>
#include <utility>
#include <vector>

#include "kernels/quantized_cache.hpp"
#include "nn/cache_shape.hpp"
#include "nn/context.hpp"
#include "search/query.hpp"

namespace pinna::nn {

/// An 8-bit KV cache for the kernels. The caller assigns the slots of windows and of sequences.
class PackedCache {
 public:
  /// Where one row of a step belongs in the cache. A window's rows must be adjacent, and a
  /// sequence's rows must be at consecutive positions.
  struct Place {
    std::size_t window = 0;
    std::size_t sequence = 0;
    std::size_t position = 0;
  };

  explicit PackedCache(const CacheShape& shape) : shape_(shape) {}

  void reserve(std::size_t windows, std::size_t sequences);
  /// No sequence may be both the source of one fork and the target of another.
  void fork(const Context& context, std::span<const search::Fork> forks);
  void begin_step(std::vector<Place> places) { places_ = std::move(places); }

  void set_cross(const Context& context, std::int64_t layer, std::span<const std::size_t> windows,
                 const at::Tensor& keys_values);
  at::Tensor self_attention(const Context& context, std::int64_t layer, const at::Tensor& qkv);
  at::Tensor cross_attention(const Context& context, std::int64_t layer, const at::Tensor& queries);
  at::Tensor cross_scores(const Context& context, std::int64_t layer, std::int64_t head,
                          const at::Tensor& queries);

 private:
  using Slots = std::vector<std::vector<kernels::QuantizedCache>>;  // [slot][layer]

  void grow(Slots& slots, std::size_t count, std::int64_t positions) const;
  [[nodiscard]] kernels::CacheView cross_view(std::size_t window, std::int64_t layer) const;
  [[nodiscard]] at::Tensor attend(const Context& context, std::span<const kernels::CacheView> views,
                                  const at::Tensor& queries, std::int64_t groups) const;

  CacheShape shape_;
  Slots self_;
  Slots cross_;
  std::vector<std::int64_t> cross_rows_;  // For each window's slot.
  std::vector<Place> places_;
};

}  // namespace pinna::nn

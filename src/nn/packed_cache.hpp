#pragma once

#include <span>
#include <utility>
#include <vector>

#include "kernels/quantized_cache.hpp"
#include "nn/cache_shape.hpp"
#include "nn/context.hpp"
#include "search/query.hpp"

namespace pinna::nn {

/// In 8 bits, for the kernels. The caller numbers the slots of windows and those of sequences.
class PackedCache {
 public:
  /// Where one row of a step belongs. The rows of a window are together, and those of a sequence
  /// are in the order of their positions.
  struct Place {
    std::size_t window = 0;
    std::size_t sequence = 0;
    std::size_t position = 0;
  };

  explicit PackedCache(const CacheShape& shape) : shape_(shape) {}

  void reserve(std::size_t windows, std::size_t sequences);
  /// No sequence is both copied and overwritten.
  void fork(const Context& context, std::span<const search::Fork> forks);
  void begin_step(std::vector<Place> places) { places_ = std::move(places); }

  void set_cross(const Context& context, std::int64_t layer, std::span<const std::size_t> windows,
                 const at::Tensor& keys_values);
  at::Tensor self_attention(const Context& context, std::int64_t layer, const at::Tensor& qkv);
  at::Tensor cross_attention(const Context& context, std::int64_t layer, const at::Tensor& queries);
  at::Tensor cross_scores(const Context& context, std::int64_t layer, std::int64_t head,
                          const at::Tensor& queries);

 private:
  using Slots = std::vector<std::vector<kernels::QuantizedCache>>;  // Each with its layers.

  void grow(Slots& slots, std::size_t count, std::int64_t positions) const;
  [[nodiscard]] kernels::CacheView cross_view(std::size_t window, std::int64_t layer) const {
    return {&cross_[window][layer], static_cast<std::size_t>(shape_.frames)};
  }
  [[nodiscard]] at::Tensor attend(const Context& context, std::span<const kernels::CacheView> views,
                                  const at::Tensor& queries) const;

  CacheShape shape_;
  Slots own_;
  Slots cross_;
  std::vector<Place> places_;
};

}  // namespace pinna::nn

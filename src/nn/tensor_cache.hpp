#pragma once

#include <cstdint>
#include <vector>

#include "nn/cache_shape.hpp"
#include "nn/context.hpp"

namespace pinna::nn {

/// Gives `tensor` a shape that is no smaller, and keeps its contents.
void grow(const Context& context, at::Tensor& tensor, at::IntArrayRef shape);

/// A KV cache in tensors, for ATen. A window's slot has a *lane* for each sequence of its beam. A
/// sequence writes to its own lane and reads each position from the lane that wrote it, so a fork
/// copies nothing. A step's launches depend only on sizes, so it can be captured as a graph.
class TensorCache {
 public:
  explicit TensorCache(const CacheShape& shape)
      : shape_(shape),
        size_(shape.width / shape.heads),
        self_(shape.layers),
        cross_(shape.frames > 0 ? shape.layers : 0) {}

  /// Grows the cache and keeps its contents. Returns true if its tensors were replaced.
  bool reserve(const Context& context, std::int64_t slots, std::int64_t lanes);
  [[nodiscard]] std::int64_t slots() const { return slots_; }
  [[nodiscard]] std::int64_t lanes() const { return lanes_; }

  /// Where a row's key and value go. Idle rows write past the last position, which nothing reads.
  [[nodiscard]] std::int32_t target(std::int64_t slot, std::int64_t position,
                                    std::int64_t lane) const {
    return static_cast<std::int32_t>((((slot * (shape_.tokens + 1)) + position) * lanes_) + lane);
  }

  /// How much of the cache a step reads.
  struct Extent {
    std::int64_t length = 1;  ///< Positions.
    std::int64_t frames = 0;
  };

  // The tensors below hold 64-bit integers, with one row for each row of the step.

  /// Begins a step of one token in lane 0 of each leading slot.
  void begin_step(const at::Tensor& targets, const at::Tensor& positions, Extent extent);
  /// Begins a step of one token in every lane of the leading slots. `writers` is [row, position],
  /// and holds the lane to read at that position, or -1.
  void begin_beam_step(const Context& context, const at::Tensor& targets, const at::Tensor& writers,
                       Extent extent);
  /// Begins a prefill of many tokens in lane 0 of one slot, whose index is in `slot`.
  void begin_prefill(const Context& context, const at::Tensor& targets, const at::Tensor& positions,
                     Extent extent, const at::Tensor& slot);
  /// Releases the step's tensors.
  void end_step() { step_ = {}; }

  void set_cross(const Context& context, std::int64_t layer, std::span<const std::size_t> windows,
                 const at::Tensor& keys_values);
  /// For the windows of the last `set_cross`. `mask` is [window, 1, 1, frame].
  void set_cross_mask(const at::Tensor& mask);
  at::Tensor self_attention(const Context& context, std::int64_t layer, const at::Tensor& qkv);
  at::Tensor cross_attention(const Context& context, std::int64_t layer, const at::Tensor& queries);
  at::Tensor cross_scores(const Context& context, std::int64_t layer, std::int64_t head,
                          const at::Tensor& queries);

 private:
  struct Step {
    at::Tensor targets = {};
    at::Tensor mask = {};  // [slot, 1, query, position and lane]
    std::int64_t frames = 0;
    std::int64_t lanes = 1;
    at::Tensor slot = {};        // Defined only in a prefill.
    at::Tensor cross_mask = {};  // Undefined if every frame counts.
  };

  void begin(Step step);
  [[nodiscard]] at::Tensor causal_mask(const at::Tensor& positions, std::int64_t length) const;
  [[nodiscard]] at::Tensor slots_of_step(const at::Tensor& all) const;

  CacheShape shape_;
  std::int64_t size_;  // The size of one head.
  std::int64_t slots_ = 0;
  std::int64_t lanes_ = 0;
  std::vector<at::Tensor> self_;   // For each layer: [slot, position, lane, 2 * width].
  std::vector<at::Tensor> cross_;  // [slot, key or value, head, frame, size]
  at::Tensor cross_mask_;          // [slot, 1, 1, aligned frames]
  at::Tensor causal_;              // A mask for each position.
  at::Tensor admitted_slots_;      // The slots that `set_cross` is filling, on the device.
  Step step_;
};

}  // namespace pinna::nn

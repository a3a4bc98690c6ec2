#pragma once

#include <memory>
#include <span>
#include <vector>

#include "nn/replays.hpp"
#include "runner/autoregressive/model.hpp"
#include "runner/encoded.hpp"
#include "search/autoregressive/window.hpp"
#include "search/query.hpp"

namespace pinna::runner {

/// A window's place in the KV cache.
struct Slot {
  std::size_t index = 0;
  std::size_t beam_size = 1;
};

struct SlotFeeds {
  Slot slot;
  std::span<const search::Feed> feeds;
};

/// Runs the steps of a decoder for a batch of windows, and owns their KV cache.
class Stepper {
 public:
  /// For each slot of a step, an answer to each feed. A slot with tokens left to read gets none,
  /// and is launched with the same feeds again.
  using Answers = std::vector<std::vector<search::Answer>>;

  virtual ~Stepper() = default;

  /// Puts a window's encoder output in each slot. `limit` is the current maximum number of slots.
  virtual void assign(const nn::Context& context, std::span<const Slot> slots,
                      const Encoded& encoded, std::size_t limit) = 0;
  virtual void release(std::size_t /*slot*/) {}

  /// Starts a step. An accelerator runs it while this thread continues.
  virtual void launch(const nn::Context& context, std::span<const SlotFeeds> slots) = 0;
  virtual Answers wait() = 0;

  /// The fork takes effect before the next step.
  virtual void fork(std::size_t slot, const search::Fork& fork) = 0;

  /// Implements `search::AlignText` for one slot.
  virtual search::PendingAlignment align(const nn::Context& context, std::size_t slot,
                                         std::span<const std::int32_t> tokens,
                                         std::size_t frames) = 0;
};

/// For the kernels: a step holds only the rows that it is given.
std::unique_ptr<Stepper> make_packed_stepper(const AutoregressiveModel& model);

/// For ATen: a step is a grid of slots and lanes, which an accelerator replays as one graph.
std::unique_ptr<Stepper> make_tensor_stepper(const AutoregressiveModel& model,
                                             nn::GraphState& graphs);

/// Receives the cross-attention scores of one alignment head, [rows, frames].
using ScoreSink = std::function<void(const at::Tensor& scores)>;

/// Runs the network over either kind of cache, within a step of that cache.
template <class Cache>
at::Tensor forward(const nn::Context& context, const AutoregressiveModel& model, Cache& cache,
                   const at::Tensor& embedded, const at::Tensor& positions,
                   const ScoreSink& sink = {}) {
  const auto self = [&](std::int64_t layer, const at::Tensor& qkv) {
    return cache.self_attention(context, layer, qkv);
  };
  const auto cross = [&](std::int64_t layer, const at::Tensor& queries) {
    for (const auto& [its_layer, head] : model.alignment_heads) {
      if (sink && its_layer == layer) sink(cache.cross_scores(context, layer, head, queries));
    }
    return cache.cross_attention(context, layer, queries);
  };
  return model.network(context, embedded, positions, self, cross);
}

}  // namespace pinna::runner

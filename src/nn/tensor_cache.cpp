#include <ATen/ops/arange.h>

#include <algorithm>
#include <cmath>

#include "nn/attention.hpp"
#include "nn/decoder_cache.hpp"
#include "nn/replays.hpp"
#include "nn/step_plan.hpp"

namespace pinna::nn {
namespace {

// The slots are parts of tensors that only ever grow, so that steps allocate little.
class TensorCache final : public DecoderCache {
 public:
  explicit TensorCache(const CacheShape& shape)
      : shape_(shape), size_(shape.width / shape.heads), own_(shape.layers), cross_(shape.layers) {}

  void reserve(const Context& context, std::size_t windows, std::size_t sequences) override {
    for (at::Tensor& layer : own_) grow(context, layer, sequences, shape_.tokens);
    for (at::Tensor& layer : cross_) grow(context, layer, windows, shape_.frames);
  }

  void set_cross(const Context& context, std::int64_t layer, std::span<const std::size_t> windows,
                 const at::Tensor& keys_values) override {
    cross_[layer].index_copy_(
        0, context.upload(std::vector<std::int64_t>(windows.begin(), windows.end())),
        split_heads(keys_values, 2, shape_.heads).transpose(0, 1));
  }

  void fork(const Context& context, std::span<const search::Fork> forks) override {
    if (forks.empty()) return;
    std::vector<std::int64_t> slots;
    for (const auto& fork : forks) slots.push_back(static_cast<std::int64_t>(fork.from));
    for (const auto& fork : forks) slots.push_back(static_cast<std::int64_t>(fork.to));
    const at::Tensor ends = context.upload(slots).view({2, -1});
    const auto longest =
        static_cast<std::int64_t>(std::ranges::max(forks, {}, &search::Fork::end).end);
    for (const at::Tensor& layer : own_) {
      const at::Tensor used = layer.narrow(3, 0, longest);
      used.index_copy_(0, ends[1], used.index_select(0, ends[0]));
    }
  }

  at::Tensor step(const Context& context, const StepRows& rows, const StepWork& work) override {
    plan_ = plan_step(shape_, rows);
    return run(context, context.upload(plan_.numbers), work);
  }

  at::Tensor replay_step(const Context& context, const StepRows& rows,
                         const StepWork& work) override {
    plan_ = plan_static_step(shape_, rows, cross_.front().size(0), own_.front().size(0));
    return replays_
        .run(context, {plan_.length, plan_.by_window.queries}, plan_.numbers,
             [&](const at::Tensor& numbers) { return run(context, numbers, work); })
        .narrow(0, 0, std::ssize(rows.tokens));
  }

  at::Tensor self_attention(const Context& /*context*/, std::int64_t layer,
                            const at::Tensor& qkv) override {
    const at::Tensor keys_values = qkv.narrow(1, shape_.width, 2 * shape_.width);
    own_[layer]
        .view({-1, size_})
        .index_copy_(0, parts_[StepPlan::targets], keys_values.reshape({-1, size_}));
    return attend_to(own_[layer].narrow(3, 0, plan_.length), plan_.by_sequence,
                     qkv.narrow(1, 0, shape_.width)
                         .index_select(0, parts_[StepPlan::row_of_sequence_cell]),
                     mask_)
        .index_select(0, parts_[StepPlan::sequence_cell_of_row]);
  }

  at::Tensor cross_attention(const Context& /*context*/, std::int64_t layer,
                             const at::Tensor& queries) override {
    return attend_to(cross_[layer], plan_.by_window,
                     queries.index_select(0, parts_[StepPlan::row_of_window_cell]), {})
        .index_select(0, parts_[StepPlan::window_cell_of_row]);
  }

  at::Tensor cross_scores(const Context& /*context*/, std::int64_t layer, std::int64_t head,
                          const at::Tensor& queries) override {
    const at::Tensor keys = cross_[layer][plan_.by_window.first][0][head];
    return queries.narrow(1, head * size_, size_).div(std::sqrt(size_)).mm(keys.t());
  }

 private:
  at::Tensor run(const Context& context, const at::Tensor& numbers, const StepWork& work) {
    parts_ = numbers.split_with_sizes(plan_.sizes);
    const at::Tensor last = parts_[StepPlan::positions]
                                .index_select(0, parts_[StepPlan::row_of_sequence_cell])
                                .view({plan_.by_sequence.slots, 1, -1, 1});
    const at::Tensor later = at::arange(plan_.length, numbers.options()).gt(last);
    mask_ = context.empty(later.sizes()).zero_().masked_fill_(later, search::kRuledOut);
    return work(parts_[StepPlan::tokens], parts_[StepPlan::positions]);
  }

  // A masked position still enters the sum, so it must be finite.
  void grow(const Context& context, at::Tensor& layer, std::size_t slots, std::int64_t length) {
    const std::int64_t held = layer.defined() ? layer.size(0) : 0;
    if (std::cmp_greater_equal(held, slots)) return;
    replays_.forget();
    at::Tensor larger =
        context.empty({static_cast<std::int64_t>(slots), 2, shape_.heads, length, size_});
    larger.slice(0, held).zero_();
    if (held > 0) larger.slice(0, 0, held).copy_(layer);
    layer = std::move(larger);
  }

  [[nodiscard]] at::Tensor attend_to(const at::Tensor& layer, const Grid& grid,
                                     const at::Tensor& cells, const at::Tensor& mask) const {
    const at::Tensor used = layer.narrow(0, grid.first, grid.slots);
    const at::Tensor queries = cells.view({grid.slots, grid.queries, shape_.heads, size_});
    return attend(queries.transpose(1, 2), used.select(1, 0), used.select(1, 1), mask)
        .flatten(0, 1);
  }

  CacheShape shape_;
  std::int64_t size_;            // Of a head.
  std::vector<at::Tensor> own_;  // For each layer: [slot, key or value, head, position, size].
  std::vector<at::Tensor> cross_;
  Replays replays_;
  StepPlan plan_;
  std::vector<at::Tensor> parts_;  // Of the plan's numbers, on the device.
  at::Tensor mask_;
};

}  // namespace

std::unique_ptr<DecoderCache> make_tensor_cache(const CacheShape& shape) {
  return std::make_unique<TensorCache>(shape);
}

}  // namespace pinna::nn

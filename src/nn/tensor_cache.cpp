#include <algorithm>
#include <cmath>

#include "nn/attention.hpp"
#include "nn/decoder_cache.hpp"

namespace pinna::nn {
namespace {

// A step's rows laid out as [slot, query], with padding, over the slots from the first in use to
// the last. That lets one fused attention serve them all without copying a cache.
struct Grid {
  std::int64_t first = 0;
  std::int64_t slots = 0;
  std::int64_t queries = 0;
  std::vector<std::int64_t> rows;  // The row in each cell; padding repeats row 0.
  at::Tensor row_of_cell;
  at::Tensor cell_of_row;
};

Grid make_grid(const Context& context, std::span<const Place> places, std::size_t Place::* slot) {
  const auto [lowest, highest] = std::ranges::minmax(places, {}, slot);
  std::vector<std::int64_t> counts(highest.*slot - lowest.*slot + 1);
  std::vector<std::int64_t> cells;
  for (const Place& place : places) cells.push_back(counts[place.*slot - lowest.*slot]++);
  Grid grid{static_cast<std::int64_t>(lowest.*slot), std::ssize(counts), std::ranges::max(counts)};
  grid.rows.resize(grid.slots * grid.queries);
  for (std::int64_t row = 0; row < std::ssize(places); ++row) {
    cells[row] += (static_cast<std::int64_t>(places[row].*slot) - grid.first) * grid.queries;
    grid.rows[cells[row]] = row;
  }
  grid.row_of_cell = context.upload(grid.rows);
  grid.cell_of_row = context.upload(cells);
  return grid;
}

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

  void begin_step(const Context& context, std::span<const Place> places) override {
    by_sequence_ = make_grid(context, places, &Place::sequence);
    by_window_ = make_grid(context, places, &Place::window);
    std::vector<std::int64_t> lengths;
    lengths.reserve(by_sequence_.rows.size());
    for (const std::int64_t row : by_sequence_.rows) {
      lengths.push_back(static_cast<std::int64_t>(places[row].position) + 1);
    }
    longest_ = std::ranges::max(lengths);
    mask_ = padding_mask(context, lengths);
    if (mask_.defined()) {
      mask_ = mask_.view({by_sequence_.slots, 1, by_sequence_.queries, longest_});
    }

    std::vector<std::int64_t> targets;
    const std::int64_t planes = 2 * shape_.heads;
    for (const Place& place : places) {
      for (std::int64_t plane = 0; plane < planes; ++plane) {
        targets.push_back(static_cast<std::int64_t>(
            (((place.sequence * planes) + plane) * shape_.tokens) + place.position));
      }
    }
    targets_ = context.upload(targets);
  }

  at::Tensor self_attention(const Context& /*context*/, std::int64_t layer,
                            const at::Tensor& qkv) override {
    const at::Tensor keys_values = qkv.narrow(1, shape_.width, 2 * shape_.width);
    own_[layer].view({-1, size_}).index_copy_(0, targets_, keys_values.reshape({-1, size_}));
    return attend_to(own_[layer].narrow(3, 0, longest_), by_sequence_,
                     qkv.narrow(1, 0, shape_.width), mask_);
  }

  at::Tensor cross_attention(const Context& /*context*/, std::int64_t layer,
                             const at::Tensor& queries) override {
    return attend_to(cross_[layer], by_window_, queries, {});
  }

  at::Tensor cross_scores(const Context& /*context*/, std::int64_t layer, std::int64_t head,
                          const at::Tensor& queries) override {
    const at::Tensor keys = cross_[layer][by_window_.first][0][head];
    return queries.narrow(1, head * size_, size_).div(std::sqrt(size_)).mm(keys.t());
  }

 private:
  // A masked position still enters the sum, so it must be finite.
  void grow(const Context& context, at::Tensor& layer, std::size_t slots,
            std::int64_t length) const {
    const std::int64_t held = layer.defined() ? layer.size(0) : 0;
    if (std::cmp_greater_equal(held, slots)) return;
    at::Tensor larger =
        context.empty({static_cast<std::int64_t>(slots), 2, shape_.heads, length, size_});
    larger.slice(0, held).zero_();
    if (held > 0) larger.slice(0, 0, held).copy_(layer);
    layer = std::move(larger);
  }

  [[nodiscard]] at::Tensor attend_to(const at::Tensor& layer, const Grid& grid,
                                     const at::Tensor& queries, const at::Tensor& mask) const {
    const at::Tensor used = layer.narrow(0, grid.first, grid.slots);
    const at::Tensor cells = queries.index_select(0, grid.row_of_cell)
                                 .view({grid.slots, grid.queries, shape_.heads, size_});
    return attend(cells.transpose(1, 2), used.select(1, 0), used.select(1, 1), mask)
        .flatten(0, 1)
        .index_select(0, grid.cell_of_row);
  }

  CacheShape shape_;
  std::int64_t size_;            // Of a head.
  std::vector<at::Tensor> own_;  // For each layer: [slot, key or value, head, position, size].
  std::vector<at::Tensor> cross_;
  Grid by_sequence_;
  Grid by_window_;
  std::int64_t longest_ = 0;
  at::Tensor mask_;
  at::Tensor targets_;  // Where this step's keys and values go.
};

}  // namespace

std::unique_ptr<DecoderCache> make_tensor_cache(const CacheShape& shape) {
  return std::make_unique<TensorCache>(shape);
}

}  // namespace pinna::nn

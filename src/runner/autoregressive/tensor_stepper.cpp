#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <utility>

#include "nn/mask.hpp"
#include "nn/selection.hpp"
#include "nn/tensor_cache.hpp"
#include "nn/thinning.hpp"
#include "runner/autoregressive/head_sums.hpp"
#include "runner/autoregressive/stepper.hpp"

namespace pinna::runner {
namespace {

// The leading columns of each uploaded row.
enum Column : std::int64_t { kToken, kPosition, kTarget, kFixedColumns };
// The first element of a graph's shape key.
enum Kind : std::int64_t { kStep, kPrefill, kAlignment };

// An accelerator prefills a prompt, or a text for word alignment, in chunks of one of these sizes.
constexpr std::int64_t kShortChunk = 32;
constexpr std::int64_t kLongChunk = 128;
// It reads this many positions, times a power of two.
constexpr std::uint64_t kShortestLength = 64;

using Extent = nn::TensorCache::Extent;

class TensorStepper final : public Stepper {
 public:
  TensorStepper(const AutoregressiveModel& model, nn::GraphState& graphs)
      : model_(model), cache_(model.cache), replays_(graphs) {}

  void assign(const nn::Context& context, std::span<const Slot> slots, const Encoded& encoded,
              std::size_t limit) override {
    limit_ = limit;
    std::vector<std::size_t> numbers;
    for (const auto& [slot, beam_size] : slots) {
      numbers.push_back(slot);
      slots_.resize(std::max(slots_.size(), slot + 1));
      slots_[slot] = {.writers = {beam_size, Writers(model_.cache.tokens)},
                      .frames = std::min(encoded.lengths[numbers.size() - 1], model_.cache.frames)};
    }
    const std::size_t lanes = std::ranges::max(slots, {}, &Slot::beam_size).beam_size;
    if (cache_.reserve(context, slots_for(context, slots_.size()),
                       static_cast<std::int64_t>(lanes))) {
      replays_.forget();
      buffers_.clear();
    }
    if (model_.embedded_frames == 0) return set_cross(context, numbers, encoded);
    nn::grow(context, frames_, {cache_.slots(), model_.embedded_frames, encoded.states.size(2)});
    frames_.narrow(1, 0, encoded.states.size(1))
        .index_copy_(0, context.upload(std::vector<std::int64_t>(numbers.begin(), numbers.end())),
                     encoded.states.to(context.dtype()));
  }

  void launch(const nn::Context& context, std::span<const SlotFeeds> slots) override {
    Grid grid = lay_out(context, slots);
    const nn::Selection selection(context, grid.queries, model_.vocabulary, least_spans(grid));
    const std::int64_t rows = std::ssize(grid.cells);
    const std::int64_t writers_at = kFixedColumns + selection.query_width();
    const nn::Replays::Shape shape{kStep,
                                   rows,
                                   grid.lanes,
                                   grid.extent.length,
                                   grid.extent.frames,
                                   selection.count,
                                   selection.banned,
                                   selection.watched,
                                   selection.spans[0].begin,
                                   selection.spans[0].end,
                                   selection.spans[1].begin,
                                   selection.spans[1].end};
    const Buffers buffers =
        buffers_for(context, shape, {rows, writers_at + (grid.lanes > 1 ? grid.extent.length : 0)},
                    {selection.answer_height(selection.watched), rows});
    context.upload_integers(buffers.input, [&](std::size_t row, std::span<std::int32_t> numbers) {
      write_cell(grid, static_cast<std::int64_t>(row), numbers, numbers.subspan(writers_at));
      selection.write(grid.queries[row], numbers.subspan(kFixedColumns, selection.query_width()));
    });
    replays_.run(context, shape, std::span(&buffers.output, 1), [&] {
      const at::Tensor numbers = buffers.input.to(at::kLong);
      const at::Tensor own = numbers.narrow(1, 0, kFixedColumns).t().contiguous();
      if (grid.lanes > 1) {
        cache_.begin_beam_step(context, own[kTarget], numbers.slice(1, writers_at), grid.extent);
      } else {
        cache_.begin_step(own[kTarget], own[kPosition], grid.extent);
      }
      const at::Tensor hidden =
          forward(context, model_, cache_,
                  model_.network.embed(context, own[kToken], own[kPosition]), own[kPosition]);
      cache_.end_step();
      selection(model_.network.head(context, hidden), numbers.slice(1, kFixedColumns, writers_at),
                buffers.output);
    });
    std::int64_t watched = 0;
    for (const auto& query : grid.queries) watched = std::max(watched, std::ssize(query.watched));
    const at::Tensor asked = buffers.output.narrow(0, 0, selection.answer_height(watched));
    running_.emplace(std::move(grid), selection, context.scope().start_download(asked));
  }

  Answers wait() override {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a step has been launched.
    const auto& [grid, selection, download] = *running_;
    const at::Tensor host = download.get();
    Answers answers(grid.asked_rows.size());
    for (std::size_t i = 0; i < answers.size(); ++i) {
      for (const std::int64_t row : grid.asked_rows[i]) {
        answers[i].push_back(selection.read(grid.queries[row], host, row));
      }
    }
    running_.reset();
    return answers;
  }

  void fork(std::size_t slot, const search::Fork& fork) override {
    slots_[slot].writers[fork.to] = slots_[slot].writers[fork.from];
  }

  search::PendingAlignment align(const nn::Context& context, std::size_t slot,
                                 std::span<const std::int32_t> tokens,
                                 std::size_t frames) override {
    std::vector<at::Tensor> parts;
    prefill(context, kAlignment, slot, 0, tokens, [&](const at::Tensor& scores) {
      parts.push_back(scores.narrow(2, 0, static_cast<std::int64_t>(frames)).clone());
    });
    return sum_heads(context, at::cat(parts, 1).narrow(1, 0, std::ssize(tokens)));
  }

 private:
  using Writers = std::vector<std::int32_t>;  // For each position, the lane that holds it.

  struct SlotState {
    std::vector<Writers> writers;  // One for each sequence of the beam.
    std::size_t tokens_read = 0;   // Progress through a feed of several tokens.
    std::int64_t frames = 0;       // Of the encoder's output, which may be thinned.
  };

  struct Cell {
    std::int32_t token = 0;
    std::int32_t position = 0;
    const Writers* writers = nullptr;  // Null in an idle cell.
  };

  // The rows of a step, as [slot, lane].
  struct Grid {
    std::int64_t lanes = 1;
    Extent extent;
    std::vector<Cell> cells;
    std::vector<search::Query> queries;
    std::vector<std::vector<std::int64_t>> asked_rows;
  };

  struct Running {
    Grid grid;
    nn::Selection selection;
    PendingDownload download;
  };

  struct Buffers {
    at::Tensor input;
    at::Tensor output;
  };

  // Expanding lets a step with any long window use the fastest attention, which takes no mask.
  void set_cross(const nn::Context& context, std::span<const std::size_t> slots,
                 const Encoded& encoded) {
    const std::int64_t frames = model_.cache.frames;
    const bool is_thinned = model_.cache.is_thinned;
    model_.network.project_encoder_output(
        context,
        is_thinned ? nn::expand_thinned(context, encoded.states, encoded.lengths, frames)
                   : nn::pad_steps(context, encoded.states, 0, frames - encoded.states.size(1)),
        [&](std::int64_t layer, const at::Tensor& keys_values) {
          cache_.set_cross(context, layer, slots, keys_values);
        });
    cache_.set_cross_mask(is_thinned
                              ? nn::thinned_key_mask(context, encoded.lengths, frames, frames)
                              : nn::length_mask(context, encoded.lengths, frames));
  }

  // Only a prefill reads frames.
  at::Tensor embed_with_frames(const nn::Context& context, const at::Tensor& tokens,
                               const at::Tensor& positions, const at::Tensor& slot) const {
    if (!frames_.defined()) return model_.network.embed(context, tokens, positions);
    const at::Tensor rows = tokens.neg().sub_(1).clamp_min_(0).add_(slot, frames_.size(1));
    return at::where(tokens.lt(0).unsqueeze(1), frames_.flatten(0, 1).index_select(0, rows),
                     model_.network.embed(context, tokens.clamp_min(0), positions));
  }

  [[nodiscard]] std::int64_t slots_for(const nn::Context& context, std::size_t used) const {
    return static_cast<std::int64_t>(context.is_accelerated() ? nn::row_bucket(used, limit_)
                                                              : used);
  }

  // Each extent is another graph, so an accelerator has few. A mask slows its attention, and so is
  // worth it only for half of the frames or fewer.
  [[nodiscard]] Extent bucket(const nn::Context& context, Extent used) const {
    if (!context.is_accelerated()) return used;
    const std::int64_t frames = model_.cache.frames;
    const auto length = static_cast<std::int64_t>(
        std::bit_ceil(std::max<std::uint64_t>(used.length, kShortestLength)));
    Extent extent{std::min(length, model_.cache.tokens), frames};
    for (const std::int64_t part : {context.aligned(frames / 2), context.aligned(frames / 4)}) {
      if (used.frames <= part) extent.frames = std::min(part, frames);
    }
    return extent;
  }

  // Whole ranges, so that the graphs are few. A step with no use for the second leaves it out.
  [[nodiscard]] nn::Selection::Spans least_spans(const Grid& grid) const {
    const auto uses_second = [](const search::Query& query) { return !query.ranges[1].empty(); };
    if (std::ranges::any_of(grid.queries, uses_second)) return model_.ranges;
    return {model_.ranges[0]};
  }

  // A graph always reads and writes the same memory.
  Buffers buffers_for(const nn::Context& context, const nn::Replays::Shape& shape,
                      at::IntArrayRef input, at::IntArrayRef output,
                      at::ScalarType type = at::kFloat) {
    if (!context.is_accelerated()) buffers_.clear();  // On the CPU, shapes rarely recur.
    if (const auto known = buffers_.find(shape); known != buffers_.end()) return known->second;
    return buffers_[shape] = {at::empty(input, context.options().dtype(at::kInt)),
                              at::zeros(output, context.options().dtype(type))};
  }

  Grid lay_out(const nn::Context& context, std::span<const SlotFeeds> slots) {
    Grid grid;
    std::size_t used = 0;
    for (const auto& [slot, feeds] : slots) {
      used = std::max(used, slot.index + 1);
      grid.extent.frames = std::max(grid.extent.frames, slots_[slot.index].frames);
      if (slot.beam_size > 1) grid.lanes = cache_.lanes();
    }
    grid.cells.resize(slots_for(context, used) * grid.lanes);
    grid.queries.resize(grid.cells.size());
    for (const auto& [slot, feeds] : slots) {
      auto& asked = grid.asked_rows.emplace_back();
      for (const search::Feed& feed : feeds) {
        const auto row = static_cast<std::int64_t>((slot.index * grid.lanes) + feed.sequence);
        const std::size_t next = next_token(context, slot.index, feed);
        const auto position = static_cast<std::int32_t>(feed.position + next);
        Writers& writers = slots_[slot.index].writers[feed.sequence];
        writers[position] = static_cast<std::int32_t>(feed.sequence);
        grid.cells[row] = {feed.tokens[next], position, &writers};
        grid.extent.length = std::max<std::int64_t>(grid.extent.length, position + 1);
        if (next + 1 < feed.tokens.size()) continue;
        grid.queries[row] = feed.query;
        asked.push_back(row);
      }
    }
    grid.extent = bucket(context, grid.extent);
    return grid;
  }

  // A short feed is read one token a step, alongside the other windows. A prompt is prefilled,
  // except for its last token. Only a window's first sequence is ever fed several tokens.
  std::size_t next_token(const nn::Context& context, std::size_t slot, const search::Feed& feed) {
    const std::size_t last = feed.tokens.size() - 1;
    if (std::ssize(feed.tokens) > model_.max_unprefilled_tokens) {
      std::fill_n(slots_[slot].writers.front().begin(), feed.position + last, 0);
      prefill(context, kPrefill, slot, feed.position, std::span(feed.tokens).first(last),
              [](const at::Tensor&) {});
      return last;
    }
    std::size_t& read = slots_[slot].tokens_read;
    return std::exchange(read, read == last ? 0 : read + 1);
  }

  // An idle cell attends to one position, so that its activations stay finite.
  void write_cell(const Grid& grid, std::int64_t row, std::span<std::int32_t> own,
                  std::span<std::int32_t> lanes_to_read) const {
    const auto& [token, position, writers] = grid.cells[row];
    own[kToken] = token;
    own[kPosition] = position;
    own[kTarget] = cache_.target(
        row / grid.lanes, writers != nullptr ? position : model_.cache.tokens, row % grid.lanes);
    if (lanes_to_read.empty()) return;
    std::ranges::fill(lanes_to_read, -1);
    lanes_to_read.front() = 0;
    if (writers != nullptr) std::copy_n(writers->begin(), position + 1, lanes_to_read.begin());
  }

  // `take` gets each chunk's output: for `kAlignment`, the scores as [head, token, frame].
  void prefill(const nn::Context& context, Kind kind, std::size_t slot, std::size_t position,
               std::span<const std::int32_t> tokens,
               const std::function<void(const at::Tensor&)>& take) {
    std::int64_t rows = std::ssize(tokens);
    const Extent extent =
        bucket(context, {static_cast<std::int64_t>(position) + rows, slots_[slot].frames});
    if (context.is_accelerated()) rows = rows <= kShortChunk ? kShortChunk : kLongChunk;
    const nn::Replays::Shape shape{kind, rows, extent.length, extent.frames};
    const Buffers buffers = buffers_for(
        context, {kind, rows, extent.frames}, {rows, kFixedColumns + 1},
        kind == kAlignment ? at::DimVector{std::ssize(model_.alignment_heads), rows, extent.frames}
                           : at::DimVector{rows, model_.network.tokens.width()},
        context.dtype());
    for (std::size_t first = 0; first < tokens.size(); first += rows) {
      context.upload_integers(buffers.input, [&](std::size_t row, std::span<std::int32_t> numbers) {
        const bool is_idle = first + row >= tokens.size();
        const auto at = static_cast<std::int32_t>(position + first + row);
        numbers[kToken] = is_idle ? 0 : tokens[first + row];
        numbers[kPosition] = is_idle ? 0 : at;
        numbers.back() = static_cast<std::int32_t>(slot);
        numbers[kTarget] = cache_.target(numbers.back(), is_idle ? model_.cache.tokens : at, 0);
      });
      replays_.run(context, shape, std::span(&buffers.output, 1),
                   [&] { run(context, kind, buffers, extent); });
      take(buffers.output);
    }
  }

  void run(const nn::Context& context, Kind kind, const Buffers& buffers, Extent extent) {
    const at::Tensor own = buffers.input.to(at::kLong).t().contiguous();
    const at::Tensor slot = own[-1].narrow(0, 0, 1);
    cache_.begin_prefill(context, own[kTarget], own[kPosition], extent, slot);
    std::int64_t scored = 0;
    ScoreSink sink;
    if (kind == kAlignment)
      sink = [&](const at::Tensor& scores) { buffers.output[scored++].copy_(scores); };
    const at::Tensor x = embed_with_frames(context, own[kToken], own[kPosition], slot);
    const at::Tensor hidden = forward(context, model_, cache_, x, own[kPosition], sink);
    cache_.end_step();
    if (kind == kPrefill) buffers.output.copy_(hidden);  // Lets the first replay be verified.
  }

  const AutoregressiveModel& model_;
  nn::TensorCache cache_;
  at::Tensor frames_;  // [slot, frame, width], if the model embeds them.
  std::size_t limit_ = 1;
  std::vector<SlotState> slots_;
  std::map<nn::Replays::Shape, Buffers> buffers_;
  nn::Replays replays_;
  std::optional<Running> running_;
};

}  // namespace

std::unique_ptr<Stepper> make_tensor_stepper(const AutoregressiveModel& model,
                                             nn::GraphState& graphs) {
  return std::make_unique<TensorStepper>(model, graphs);
}

}  // namespace pinna::runner

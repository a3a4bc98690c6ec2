#include <utility>

#include "kernels/dispatch.hpp"
#include "kernels/linear.hpp"
#include "kernels/partition.hpp"
#include "kernels/rotation.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/linear_packed.cpp"
#define PINNA_KERNEL_MULTIPLIES_BYTES
#include "kernels/foreach_isa.hpp"

#include "kernels/nibbles-inl.hpp"
#include "kernels/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

constexpr Grain kGrain = kHasAmx ? kMatrixGrain : kVectorGrain;

// A call's input rows from `first` on, quantised to 8 bits.
struct PreparedRows {
  // Without this padding, the rows of one AMX load would all fall into the same cache sets.
  static constexpr std::size_t kGap = kHasAmx ? kCacheLine : 0;

  static std::size_t byte_floats(std::size_t rows, std::size_t depth) {
    return (rows + kSpareRows) * (depth + kGap) / kQuad;
  }
  static std::size_t floats(std::size_t rows, std::size_t depth) {
    return round_up(byte_floats(rows, depth) + (rows * ((depth / kChunk) + 1)), kWidestTile);
  }

  PreparedRows(float* memory, std::size_t first_row, std::size_t rows, std::size_t depth)
      : first(first_row),
        steps(memory + byte_floats(rows, depth) + (rows * depth / kChunk)),
        chunks{reinterpret_cast<std::int8_t*>(memory),
               reinterpret_cast<std::int32_t*>(memory + byte_floats(rows, depth)), depth, kGap} {}

  std::size_t first;
  float* steps;
  ChunkRows chunks;
};

constexpr std::size_t kWidenedColumns = std::max(kTileColumns, kPanelColumns);

// Scratch size for `prepare` (a row of floats) and `multiply_block` (a tile's weights in 8 bits).
std::size_t work_floats(const PackedWeights& weights) {
  return weights.bits == Bits::four ? kWidenedColumns * weights.depth / kQuad : weights.depth;
}

HWY_NOINLINE void prepare(const PackedWeights& weights, const LinearCall& call, std::size_t begin,
                          std::size_t end, const PreparedRows& rows, float* work) {
  for (std::size_t r = begin; r < end; ++r) {
    const float* row = call.input + (r * call.input_stride);
    if (call.norm != nullptr) {
      normalize_row(row, weights.inputs, *call.norm, work);
      row = work;
    }
    rows.steps[r - rows.first] =
        pack_row<kRotationBlock>(row, weights.inputs, work, rows.chunks.from(r - rows.first));
  }
}

// Spreads the prefetching of the next column tile's weights over this tile's bands of rows.
class WeightPrefetcher {
 public:
  WeightPrefetcher(const PackedWeights& weights, const Block& block)
      : weights_(weights),
        chunks_(weights.depth / kChunk),
        tile_bytes_(weights.panel_bytes() * kTileColumns / kPanelColumns),
        per_chunk_(round_up(
            divide_up(tile_bytes_, chunks_ * divide_up(block.row_end - block.row_begin, kBandRows)),
            kCacheLine)) {}

  void follow(std::size_t column) {
    next_ = weights_.panel_offset(0) + ((column / kTileColumns + 1) * tile_bytes_);
    end_ = next_ + tile_bytes_;
  }

  // With very few rows the product is memory-bound, and a burst of prefetches would only slow it.
  PrefetchCursor share() {
    const std::size_t first = std::exchange(next_, next_ + (chunks_ * per_chunk_));
    if (per_chunk_ > 8 * kCacheLine || first >= end_ || next_ > weights_.bytes()) return {};
    return {weights_.data.get() + first, per_chunk_};
  }

 private:
  const PackedWeights& weights_;
  std::size_t chunks_;
  std::size_t tile_bytes_;
  std::size_t per_chunk_;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
};

HWY_NOINLINE void multiply_block(const PackedWeights& weights, const LinearCall& call,
                                 const Block& block, const PreparedRows rows, float* work) {
  auto* widened = reinterpret_cast<std::uint8_t*>(work);
  [[maybe_unused]] const MatrixScope scope;
  WeightPrefetcher next(weights, block);
  for (std::size_t column = block.column_begin; column < block.column_end; column += kTileColumns) {
    next.follow(column);
    const bool is_narrow = weights.bits == Bits::four;
    if (is_narrow && column % kWidenedColumns == 0) {
      for (std::size_t c = 0; c < kWidenedColumns; c += kPanelColumns) {
        unpack_int4_panel(weights.panel(column + c), weights.depth, widened + (c * weights.depth));
      }
    }
    const std::uint8_t* panels = is_narrow ? widened : weights.panel(column);
    for_products(
        rows.chunks, block.row_begin - rows.first, block.row_end - rows.first, panels,
        column % kPanelColumns,
        [&](auto height, std::size_t r, const auto& sums) HWY_ATTR {
          finish_tile<height>(scaled<height>(sums, rows.steps + r, weights.scales() + column), call,
                              rows.first + r, column, weights.outputs);
        },
        [&](std::size_t r, std::size_t count) HWY_ATTR {
          prefetch_outputs(call, rows.first + r, count, column, weights.outputs);
          return next.share();
        });
  }
}

std::size_t whole_rows_floats(const PackedWeights& weights, std::size_t rows) {
  return work_floats(weights) + PreparedRows::floats(rows, weights.depth);
}

void multiply_whole_rows(const PackedWeights& weights, const LinearCall& call, std::size_t begin,
                         std::size_t end, float* scratch) {
  const PreparedRows rows(scratch + work_floats(weights), begin, end - begin, weights.depth);
  prepare(weights, call, begin, end, rows, scratch);
  multiply_block(weights, call, {begin, end, 0, weights.outputs}, rows, scratch);
}

bool takes_whole_rows(const Cpu& cpu, std::size_t rows) {
  return divides_by_rows(kGrain, rows, cpu.threads());
}

void multiply(Cpu& cpu, const PackedWeights& weights, const LinearCall& call) {
  if (takes_whole_rows(cpu, call.rows)) {
    for_row_blocks(cpu, kGrain, call.rows, weights.outputs, weights.depth,
                   [&](const Block& block, std::size_t thread) {
                     const std::size_t floats =
                         whole_rows_floats(weights, block.row_end - block.row_begin);
                     multiply_whole_rows(weights, call, block.row_begin, block.row_end,
                                         cpu.scratch(thread, floats));
                   });
    return;
  }
  const PreparedRows rows(cpu.shared_scratch(PreparedRows::floats(call.rows, weights.depth)), 0,
                          call.rows, weights.depth);
  cpu.parallel_ranges(
      call.rows, SIZE_MAX, [&](std::size_t begin, std::size_t end, std::size_t thread) {
        prepare(weights, call, begin, end, rows, cpu.scratch(thread, work_floats(weights)));
      });
  for_column_strips(
      cpu, kGrain, call.rows, weights.outputs, [&](const Block& block, std::size_t thread) {
        multiply_block(weights, call, block, rows, cpu.scratch(thread, work_floats(weights)));
      });
}

void multiply_pair(Cpu& cpu, const PackedWeights& expand, const LinearCall& first,
                   const PackedWeights& contract, const LinearCall& second) {
  const auto multiply_rows = [&](const Block& block, std::size_t thread) {
    const std::size_t row = block.row_begin;
    const std::size_t rows = block.row_end - row;
    const std::size_t floats =
        std::max(whole_rows_floats(expand, rows), whole_rows_floats(contract, rows));
    const std::size_t stride = contract.depth + kPanelColumns;  // Avoids cache set conflicts.
    float* scratch = cpu.scratch(thread, floats + (rows * stride));
    LinearCall widening = first;
    widening.input += row * first.input_stride;
    widening.output = scratch + floats;
    widening.output_stride = stride;
    multiply_whole_rows(expand, widening, 0, rows, scratch);
    LinearCall narrowing = second;
    narrowing.input = widening.output;
    narrowing.input_stride = stride;
    narrowing.output += row * second.output_stride;
    if (second.residual != nullptr) narrowing.residual += row * second.output_stride;
    multiply_whole_rows(contract, narrowing, 0, rows, scratch);
  };
  for_row_blocks(cpu, kGrain, first.rows, contract.outputs, contract.depth, multiply_rows);
}

void pack_panel(Cpu& cpu, std::size_t thread, const WeightSource& source, std::size_t first,
                const PackedWeights& weights, std::uint8_t* data) {
  const std::size_t depth = weights.depth;
  const std::size_t panel_floats = kPanelColumns * depth / kQuad;
  float* work = cpu.scratch(thread, (2 * depth) + panel_floats + (kPanelColumns * weights.inputs));
  float* rows = work + (2 * depth) + panel_floats;
  std::uint8_t* place = data + weights.panel_offset(first);
  std::uint8_t* panel =
      weights.bits == Bits::four ? reinterpret_cast<std::uint8_t*>(work + (2 * depth)) : place;
  const std::uint8_t offset = weights.bits == Bits::four ? kWeightZeroPoint : kStoredZeroPoint;
  const std::size_t present =
      std::min(kPanelColumns, weights.outputs - std::min(first, weights.outputs));
  if (present > 0) source.read(first, present, rows);
  std::fill(rows + (present * weights.inputs), rows + (kPanelColumns * weights.inputs), 0.0F);

  for (std::size_t c = 0; c < kPanelColumns; ++c) {
    const float step = pack_column<kRotationBlock>(rows + (c * weights.inputs), weights.inputs,
                                                   depth, work, panel, c, offset);
    reinterpret_cast<float*>(data)[first + c] = step / kRotationBlock;
  }
  if (weights.bits == Bits::four) pack_int4_panel(panel, depth, kSumsAreNarrow, place);
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

PackedWeights::PackedWeights(const WeightSource& source, Bits width)
    : outputs(source.outputs),
      inputs(source.inputs),
      depth(round_up(inputs, kRotationBlock)),
      bits(width) {}

PackedWeights::PackedWeights(Cpu& cpu, const WeightSource& source, Bits width)
    : PackedWeights(source, width) {
  const auto buffer = std::make_shared<Buffer<std::uint8_t>>(bytes());
  const auto kernel = PINNA_DISPATCH(cpu.isa(), pack_panel);
  cpu.parallel(columns() / kPanelColumns, [&](std::size_t panel, std::size_t thread) {
    kernel(cpu, thread, source, panel * kPanelColumns, *this, buffer->data());
  });
  data = {buffer, buffer->data()};
}

std::size_t PackedWeights::panel_bytes() const {
  return bits == Bits::four ? nibble_panel_bytes(depth) : depth * kPanelColumns;
}

void linear(Cpu& cpu, const PackedWeights& weights, const LinearCall& call) {
  const auto timer =
      call.rows < kVectorGrain.rows
          ? cpu.tally().time(Tally::thin_product, weights.bytes())
          : cpu.tally().time(Tally::product, 2 * call.rows * weights.inputs * weights.outputs);
  // VNNI gives identical results, and is faster when the rows do not fill an AMX register.
  const Isa isa = cpu.isa() == Isa::amx && call.rows < 16 ? Isa::avx512_vnni : cpu.isa();
  PINNA_DISPATCH(isa, multiply)(cpu, weights, call);
}

bool should_fuse_pair(const Cpu& cpu, std::size_t rows) {
  return PINNA_DISPATCH(cpu.isa(), takes_whole_rows)(cpu, rows);
}

void linear_pair(Cpu& cpu, const PackedWeights& expand, const LinearCall& first,
                 const PackedWeights& contract, const LinearCall& second) {
  const auto timer = cpu.tally().time(
      Tally::product, 2 * first.rows * expand.outputs * (expand.inputs + contract.outputs));
  PINNA_DISPATCH(cpu.isa(), multiply_pair)(cpu, expand, first, contract, second);
}

}  // namespace pinna::kernels
#endif

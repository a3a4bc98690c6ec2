#include "kernels/quantized_cache.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/quantized_cache.cpp"
#define PINNA_KERNEL_MULTIPLIES_BYTES
#include "kernels/foreach_isa.hpp"

#include "kernels/bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

constexpr std::size_t kGroup = QuantizedCache::kGroup;
constexpr hn::Rebind<std::int8_t, FloatTag> kNarrow;
constexpr std::size_t kRowsPerPass = 5;

// Quantises `size` values and pads them with zeros to `padded`. Returns the step size.
HWY_INLINE float quantize(const float* in, std::size_t size, std::size_t padded, std::int8_t* out) {
  const float largest = largest_magnitude(in, size);
  const Floats factor = splat(factor_to(127, largest));
  for (std::size_t d = 0; d < padded; d += kLanes) {
    const Floats values = d < size ? load(in + d, size - d) : hn::Zero(kF);
    hn::StoreU(hn::DemoteTo(kNarrow, nearest_int(hn::Mul(values, factor))), kNarrow, out + d);
  }
  return largest / 127;
}

void store_position(QuantizedCache& cache, std::size_t position, const float* row, float* scratch) {
  const std::size_t size = cache.heads.size;
  auto* bytes = reinterpret_cast<std::int8_t*>(scratch);
  for (std::size_t head = 0; head < cache.heads.count; ++head, row += size) {
    const std::size_t at = (head * cache.capacity) + position;
    std::int8_t* keys = cache.keys.data() + (at / kGroup * kGroup * cache.key_size);
    if (at % kGroup == 0) {  // A group is read whole, however few of its positions are used.
      std::fill_n(keys, kGroup * cache.key_size, 0);
      std::fill_n(cache.key_scales.data() + at, kGroup, 0.0F);
    }
    cache.key_scales.data()[at] = quantize(row, size, cache.value_size, bytes);
    PINNA_UNROLL for (std::size_t d = 0; d < cache.key_size; d += 2) {
      std::memcpy(keys + (d * kGroup) + (at % kGroup * 2), bytes + d, 2);
    }
    cache.value_scales.data()[at] =
        quantize(row + cache.heads.width(), size, cache.value_size, bytes);
    std::int8_t* values = cache.values.data() + (at / 2 * 2 * cache.value_size);
    for (std::size_t d = 0; d < cache.value_size; d += kLanes) {
      const auto own = hn::LoadU(kNarrow, bytes + d);
      auto first = own;
      auto second = hn::Zero(kNarrow);
      if (at % 2 == 1) {
        hn::LoadInterleaved2(kNarrow, values + (2 * d), first, second);
        second = own;
      }
      hn::StoreInterleaved2(first, second, kNarrow, values + (2 * d));
    }
  }
}

// One thread's scratch for a few query rows that attend to the same cache. Queries, and then
// attention weights, are quantised to 16 bits, so that one instruction sums two of their products
// with the cached bytes.
struct Rows {
  static std::size_t stride_for(const QuantizedCache& cache) {
    return std::max(cache.capacity, cache.value_size);
  }
  static std::size_t floats(const QuantizedCache& cache) {
    return 3 * kRowsPerPass * stride_for(cache) / 2;
  }

  Rows(const QuantizedCache& cache, float* memory)
      : stride(stride_for(cache)),
        scores(memory),
        factors(reinterpret_cast<std::int16_t*>(memory + (kRowsPerPass * stride))) {}

  // `total` bounds the sum of the values' magnitudes, and so the 32-bit sums.
  HWY_INLINE void round(std::size_t row, const float* values, std::size_t count, float total) {
    constexpr hn::Rebind<std::int16_t, FloatTag> kShorts;
    const float factor =
        std::min(factor_to(INT16_MAX, largest_magnitude(values, count)), factor_to(1.6e7F, total));
    for (std::size_t i = 0; i < count; i += kLanes) {
      const Ints rounded = nearest_int(hn::Mul(load(values + i, count - i), splat(factor)));
      hn::StoreU(hn::DemoteTo(kShorts, rounded), kShorts, factors + (row * stride) + i);
    }
    steps[row] = factor > 0 ? 1 / factor : 0;
  }

  std::size_t stride;
  float* scores;
  std::int16_t* factors;
  std::array<float, kRowsPerPass> steps{};
};

// For each row, sums `count` groups of bytes, weighted by the row's factors. Groups are interleaved
// in pairs, and the pairs are `stride` bytes apart. Each vector of sums goes to
// `finish(row, offset in the group, sums)`.
template <std::size_t Count, class Finish>
HWY_INLINE void combine(const Rows& rows, std::size_t count, const std::int8_t* groups,
                        std::size_t stride, const Finish& finish) {
  constexpr hn::Repartition<std::int16_t, FloatTag> kShorts;
  constexpr hn::Rebind<std::int8_t, decltype(kShorts)> kBytes;
  constexpr std::size_t kPrefetchBytes = 2048;
  constexpr std::size_t kRegisters = kTileVectors == 4 ? 24 : 12;
  constexpr std::size_t kVectors = std::min(kGroup / kLanes, std::bit_floor(kRegisters / Count));
  for (std::size_t first = 0; first < kGroup; first += kVectors * kLanes) {
    auto sums = Registers<Registers<Ints, kVectors>, Count>::zeros();
    const std::int8_t* bytes = groups + (2 * first);
    for (std::size_t i = 0; i < count; i += 2, bytes += stride) {
      PINNA_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
        if (2 * v * kLanes % 64 == 0) hwy::Prefetch(bytes + kPrefetchBytes + (2 * v * kLanes));
        const auto values = hn::PromoteTo(kShorts, hn::LoadU(kBytes, bytes + (2 * v * kLanes)));
        PINNA_UNROLL for (std::size_t r = 0; r < Count; ++r) {
          std::int32_t pair = 0;
          std::memcpy(&pair, rows.factors + (r * rows.stride) + i, sizeof pair);
          const auto factors = hn::BitCast(kShorts, hn::Set(kI, pair));
          sums[r][v] = add_pairs(sums[r][v], values, factors);
        }
      }
    }
    PINNA_UNROLL for (std::size_t r = 0; r < Count; ++r) {
      PINNA_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
        finish(r, first + (v * kLanes),
               hn::Mul(hn::ConvertTo(kF, sums[r][v]), splat(rows.steps[r])));
      }
    }
  }
}

// `query_of(r)` gives each row's query for this head.
template <std::size_t Count, class QueryOf>
HWY_INLINE void score(CacheView view, std::size_t head, const QueryOf& query_of, Rows& rows) {
  const QuantizedCache& cache = *view.cache;
  const std::size_t size = cache.heads.size;
  for (std::size_t r = 0; r < Count; ++r) {
    const float* query = query_of(r);
    rows.round(r, query, size, largest_magnitude(query, size) * static_cast<float>(size));
  }
  for (std::size_t t = 0; t < view.length; t += kGroup) {
    const std::size_t first = (head * cache.capacity) + t;
    combine<Count>(rows, size, cache.keys.data() + (first * cache.key_size), 2 * kGroup,
                   [&](std::size_t r, std::size_t at, Floats sums) HWY_ATTR {
                     const Floats scales = hn::Load(kF, cache.key_scales.data() + first + at);
                     hn::Store(hn::Mul(sums, scales), kF, rows.scores + (r * rows.stride) + t + at);
                   });
  }
}

// Applies the softmax to a row's scores, and folds in the values' scales to give its factors.
HWY_INLINE void weigh(CacheView view, std::size_t head, Rows& rows, std::size_t row) {
  const QuantizedCache& cache = *view.cache;
  float* scores = rows.scores + (row * rows.stride);
  const float scale = kLog2E / std::sqrt(static_cast<float>(cache.heads.size));
  const std::size_t padded = round_up(view.length, kLanes);
  std::fill(scores + view.length, scores + padded, -1e30F);
  const auto [begin, end, times] = view.repeated;
  const float bias = begin < end ? std::log2(times) / scale : 0;
  for (std::size_t t = begin; t < end; ++t) scores[t] += bias;
  const Floats total = exponentiate(scores, padded, scale, maximum(scores, padded) * scale);
  const float* steps = cache.value_scales.data() + (head * cache.capacity);
  Floats sum = hn::Zero(kF);
  for (std::size_t t = 0; t < padded; t += kLanes) {
    const Floats weights = hn::Mul(hn::Load(kF, scores + t), load(steps + t, view.length - t));
    hn::Store(weights, kF, scores + t);
    sum = hn::Add(sum, weights);
  }
  rows.round(row, scores, padded, hn::ReduceSum(kF, sum));
  rows.steps[row] /= hn::ReduceSum(kF, total);
}

// The views share a cache, and each is as long as those before it or longer. A shorter one gives
// the positions past its end a weight of 0.
void attend_head(std::span<const CacheView> views, std::size_t head, Queries queries,
                 float* scratch, float* output) {
  const QuantizedCache& cache = *views.front().cache;
  const std::size_t size = cache.heads.size;
  const std::size_t width = cache.heads.width();
  const std::size_t groups = queries.groups;
  const std::int8_t* values = cache.values.data() + (head * cache.capacity * cache.value_size);
  Rows rows(cache, scratch);
  const auto attend_tile = [&](auto height, std::size_t first) HWY_ATTR {
    const CacheView longest = views[(first + height - 1) / groups];
    const auto query_of = [&](std::size_t r) {
      return queries.values + ((first + r) / groups * queries.stride) +
             ((first + r) % groups * width) + (head * size);
    };
    score<height>(longest, head, query_of, rows);
    for (std::size_t r = 0; r < height; ++r) {
      const CacheView own = views[(first + r) / groups];
      weigh(own, head, rows, r);
      std::int16_t* factors = rows.factors + (r * rows.stride);
      std::fill(factors + own.length, factors + round_up(longest.length, 2), 0);
    }
    for (std::size_t d = 0; d < size; d += kGroup) {
      combine<height>(rows, longest.length, values + (2 * d), 2 * cache.value_size,
                      [&](std::size_t r, std::size_t at, Floats sums) HWY_ATTR {
                        if (d + at >= size) return;
                        store(sums, output + ((first + r) * width) + (head * size) + d + at,
                              size - d - at);
                      });
    }
  };
  for_row_tiles<kRowsPerPass>(0, views.size() * groups, attend_tile);
}

void score_rows(Cpu& cpu, CacheView view, std::size_t head, const float* queries, std::size_t count,
                float* output) {
  const Heads heads = view.cache->heads;
  const float scale = 1 / std::sqrt(static_cast<float>(heads.size));
  cpu.parallel(divide_up(count, kRowsPerPass), [&](std::size_t task, std::size_t thread) HWY_ATTR {
    Rows rows(*view.cache, cpu.scratch(thread, Rows::floats(*view.cache)));
    const std::size_t begin = task * kRowsPerPass;
    const auto score_tile = [&](auto height, std::size_t row) HWY_ATTR {
      const auto query_of = [&](std::size_t r) {
        return queries + ((row + r) * heads.width()) + (head * heads.size);
      };
      score<height>(view, head, query_of, rows);
      for (std::size_t r = 0; r < height; ++r) {
        const float* scores = rows.scores + (r * rows.stride);
        std::transform(scores, scores + view.length, output + ((row + r) * view.length),
                       [scale](float value) { return value * scale; });
      }
    };
    for_row_tiles<kRowsPerPass>(begin, std::min(count, begin + kRowsPerPass), score_tile);
  });
}

void attend_all(Cpu& cpu, std::span<const CacheView> views, Queries queries, float* output) {
  constexpr std::size_t kLongestRun = 8 * kRowsPerPass;
  std::vector<std::size_t> starts;  // The first row of each run of rows that share a cache.
  for (std::size_t row = 0; row < views.size(); ++row) {
    if (row == 0 || !views[row].extends(views[row - 1]) || row - starts.back() == kLongestRun)
      starts.push_back(row);
  }
  starts.push_back(views.size());
  const Heads heads = views.front().cache->heads;
  cpu.parallel((starts.size() - 1) * heads.count, [&](std::size_t task, std::size_t thread) {
    const std::size_t row = starts[task / heads.count];
    attend_head(views.subspan(row, starts[(task / heads.count) + 1] - row), task % heads.count,
                {queries.values + (row * queries.stride), queries.stride, queries.groups},
                cpu.scratch(thread, Rows::floats(*views[row].cache)),
                output + (row * queries.groups * heads.width()));
  });
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

QuantizedCache::QuantizedCache(Heads shape, std::size_t positions)
    : heads(shape),
      capacity(round_up(positions, kGroup)),
      key_size(round_up(heads.size, 2)),
      value_size(round_up(heads.size, kGroup)),
      keys(Buffer<std::int8_t>::lazily_mapped(capacity * heads.count * key_size)),
      values(Buffer<std::int8_t>::lazily_mapped(capacity * heads.count * value_size)),
      key_scales(capacity * heads.count),
      value_scales(capacity * heads.count) {}

void QuantizedCache::copy(const QuantizedCache& other, std::size_t begin, std::size_t end) {
  for (std::size_t head = 0; head < heads.count; ++head) {
    const auto take = [&](auto member, std::size_t unit, std::size_t size) {
      const std::size_t first = (head * capacity) + (begin / unit * unit);
      const std::size_t last = (head * capacity) + round_up(end, unit);
      std::copy_n((other.*member).data() + (first * size), (last - first) * size,
                  (this->*member).data() + (first * size));
    };
    take(&QuantizedCache::keys, kGroup, key_size);
    take(&QuantizedCache::key_scales, kGroup, 1);
    take(&QuantizedCache::values, 2, value_size);
    take(&QuantizedCache::value_scales, 1, 1);
  }
}

void store(Cpu& cpu, QuantizedCache& cache, std::size_t first, const float* keys_values,
           std::size_t stride, std::size_t count) {
  if (first + count > cache.capacity) throw std::length_error("the key-value cache is full");
  const auto kernel = PINNA_DISPATCH(cpu.isa(), store_position);
  constexpr std::size_t kGroup = QuantizedCache::kGroup;
  cpu.parallel(divide_up(first + count, kGroup) - (first / kGroup),
               [&](std::size_t task, std::size_t thread) {
                 const std::size_t begin = ((first / kGroup) + task) * kGroup;
                 for (std::size_t at = std::max(begin, first);
                      at < std::min(begin + kGroup, first + count); ++at) {
                   kernel(cache, at, keys_values + ((at - first) * stride),
                          cpu.scratch(thread, cache.value_size));
                 }
               });
}

void attend(Cpu& cpu, std::span<const CacheView> views, const float* queries, std::size_t stride,
            float* output, std::size_t groups) {
  std::size_t bytes = 0;
  for (std::size_t row = 0; row < views.size(); ++row) {
    if (row + 1 == views.size() || !views[row + 1].extends(views[row])) {
      bytes += 2 * views[row].length * views[row].cache->heads.width();
    }
  }
  const auto timer = cpu.tally().time(Tally::cached_attention, bytes);
  PINNA_DISPATCH(cpu.isa(), attend_all)(cpu, views, {queries, stride, groups}, output);
}

void attention_scores(Cpu& cpu, CacheView view, std::size_t head, const float* queries,
                      std::size_t rows, float* output) {
  PINNA_DISPATCH(cpu.isa(), score_rows)(cpu, view, head, queries, rows, output);
}

}  // namespace pinna::kernels
#endif

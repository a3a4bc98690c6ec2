#include "kernels/quantized_cache.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/quantized_cache.cpp"
#include <hwy/foreach_target.h>

#include "kernels/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

constexpr std::size_t kGroup = QuantizedCache::kGroup;
constexpr hn::Rebind<std::int8_t, FloatTag> kNarrow;
constexpr std::size_t kSharingRows = 5;

// Rounds `size` values and pads them with zeros to `padded`. Returns the size of a step.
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
  auto* key = reinterpret_cast<std::int8_t*>(scratch);
  for (std::size_t head = 0; head < cache.heads.count; ++head, row += size) {
    const std::size_t at = (head * cache.capacity) + position;
    std::int8_t* group = cache.keys.data() + (at / kGroup * kGroup * size);
    if (at % kGroup == 0) {  // A group is read whole, however few of its positions are used.
      std::fill_n(group, kGroup * size, 0);
      std::fill_n(cache.key_scales.data() + at, kGroup, 0.0F);
    }
    cache.key_scales.data()[at] = quantize(row, size, cache.value_size, key);
    PINNA_UNROLL for (std::size_t d = 0; d < size; ++d) group[(d * kGroup) + (at % kGroup)] =
        key[d];
    cache.value_scales.data()[at] = quantize(row + cache.heads.width(), size, cache.value_size,
                                             cache.values.data() + (at * cache.value_size));
  }
}

// Rows of floats.
struct Strided {
  const float* data;
  std::size_t stride;
};

// For each row, the sum over i of its weights[i] times the group of bytes at i * stride. Each
// vector of sums goes to `finish(row, offset in the group, sums)`.
template <std::size_t Rows, class Finish>
HWY_INLINE void combine(Strided weights, std::size_t count, const std::int8_t* group,
                        std::size_t stride, const Finish& finish) {
  constexpr std::size_t kPrefetchBytes = 1024;
  constexpr std::size_t kRegisters = kLanes == 16 ? 24 : 12;
  constexpr std::size_t kVectors = std::min(kGroup / kLanes, std::bit_floor(kRegisters / Rows));
  for (std::size_t first = 0; first < kGroup; first += kVectors * kLanes) {
    auto sums = Registers<Registers<Floats, kVectors>, Rows>::zeros();
    const std::int8_t* bytes = group + first;
    for (std::size_t i = 0; i < count; ++i, bytes += stride) {
      hwy::Prefetch(bytes + kPrefetchBytes);
      PINNA_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
        const Floats values =
            hn::ConvertTo(kF, hn::PromoteTo(kI, hn::LoadU(kNarrow, bytes + (v * kLanes))));
        PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
          sums[r][v] =
              hn::MulAdd(splat(weights.data[(r * weights.stride) + i]), values, sums[r][v]);
        }
      }
    }
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      PINNA_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
        finish(r, first + (v * kLanes), sums[r][v]);
      }
    }
  }
}

// The rows of `scores` are the cache's capacity apart.
template <std::size_t Rows>
HWY_INLINE void score(CacheView view, std::size_t head, Strided queries, float* scores) {
  const QuantizedCache& cache = *view.cache;
  const std::size_t size = cache.heads.size;
  for (std::size_t t = 0; t < view.length; t += kGroup) {
    const std::size_t first = (head * cache.capacity) + t;
    combine<Rows>(queries, size, cache.keys.data() + (first * size), kGroup,
                  [&](std::size_t r, std::size_t at, Floats sums) HWY_ATTR {
                    const Floats scales = hn::Load(kF, cache.key_scales.data() + first + at);
                    hn::Store(hn::Mul(sums, scales), kF, scores + (r * cache.capacity) + t + at);
                  });
  }
}

// Turns scores into the weights of the stored bytes. Returns what their sum must be multiplied by.
HWY_INLINE float weigh(CacheView view, std::size_t head, float* scores) {
  const QuantizedCache& cache = *view.cache;
  const float scale = kLog2E / std::sqrt(static_cast<float>(cache.heads.size));
  const std::size_t padded = round_up(view.length, kLanes);
  std::fill(scores + view.length, scores + padded, -1e30F);
  const Floats total = exponentiate(scores, padded, scale, maximum(scores, padded) * scale);
  const float* steps = cache.value_scales.data() + (head * cache.capacity);
  for (std::size_t t = 0; t < padded; t += kLanes) {
    hn::Store(hn::Mul(hn::Load(kF, scores + t), load(steps + t, view.length - t)), kF, scores + t);
  }
  return 1 / hn::ReduceSum(kF, total);
}

void attend_head(CacheView view, std::size_t head, Strided queries, std::size_t rows, float* scores,
                 float* output) {
  const QuantizedCache& cache = *view.cache;
  const std::size_t size = cache.heads.size;
  const std::int8_t* values = cache.values.data() + (head * cache.capacity * cache.value_size);
  for_row_tiles<kSharingRows>(0, rows, [&](auto height, std::size_t row) HWY_ATTR {
    score<height>(view, head, {queries.data + (row * queries.stride), queries.stride}, scores);
    std::array<float, height> shares{};
    for (std::size_t r = 0; r < height; ++r) {
      shares[r] = weigh(view, head, scores + (r * cache.capacity));
    }
    for (std::size_t d = 0; d < size; d += kGroup) {
      combine<height>({scores, cache.capacity}, view.length, values + d, cache.value_size,
                      [&](std::size_t r, std::size_t at, Floats sums) HWY_ATTR {
                        if (d + at >= size) return;
                        store(hn::Mul(sums, splat(shares[r])),
                              output + ((row + r) * cache.heads.width()) + d + at, size - d - at);
                      });
    }
  });
}

void score_row(CacheView view, std::size_t head, const float* query, float* scores) {
  score<1>(view, head, {query, 0}, scores);
}

void attend_all(Cpu& cpu, std::span<const CacheView> views, const float* queries,
                std::size_t stride, float* output) {
  std::vector<std::size_t> starts;  // Of the runs of rows that share a view.
  for (std::size_t row = 0; row < views.size(); ++row) {
    if (row == 0 || views[row] != views[row - 1]) starts.push_back(row);
  }
  starts.push_back(views.size());
  const Heads heads = views.front().cache->heads;
  cpu.parallel((starts.size() - 1) * heads.count, [&](std::size_t task, std::size_t thread) {
    const std::size_t row = starts[task / heads.count];
    const std::size_t head = task % heads.count;
    attend_head(views[row], head, {queries + (row * stride) + (head * heads.size), stride},
                starts[(task / heads.count) + 1] - row,
                cpu.scratch(thread, kSharingRows * views[row].cache->capacity),
                output + (row * heads.width()) + (head * heads.size));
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
      value_size(round_up(heads.size, kGroup)),
      keys(capacity * heads.width()),
      values(capacity * heads.count * value_size),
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
    take(&QuantizedCache::keys, kGroup, heads.size);
    take(&QuantizedCache::key_scales, kGroup, 1);
    take(&QuantizedCache::values, 1, value_size);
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
            float* output) {
  std::size_t bytes = 0;
  for (std::size_t row = 0; row < views.size(); ++row) {
    if (row == 0 || views[row] != views[row - 1]) {
      bytes += 2 * views[row].length * views[row].cache->heads.width();
    }
  }
  const auto timer = cpu.tally().time(Tally::cached_attention, bytes);
  PINNA_DISPATCH(cpu.isa(), attend_all)(cpu, views, queries, stride, output);
}

void attention_scores(Cpu& cpu, CacheView view, std::size_t head, const float* queries,
                      std::size_t rows, float* output) {
  const Heads heads = view.cache->heads;
  const float scale = 1 / std::sqrt(static_cast<float>(heads.size));
  const auto kernel = PINNA_DISPATCH(cpu.isa(), score_row);
  cpu.parallel(rows, [&](std::size_t row, std::size_t thread) {
    float* scores = cpu.scratch(thread, view.cache->capacity);
    kernel(view, head, queries + (row * heads.width()) + (head * heads.size), scores);
    std::transform(scores, scores + view.length, output + (row * view.length),
                   [scale](float score) { return score * scale; });
  });
}

}  // namespace pinna::kernels
#endif

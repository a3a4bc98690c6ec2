// Vector types and element-wise functions. The guard lets it be compiled once for each target.
#if defined(PINNA_KERNELS_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PINNA_KERNELS_SIMD_INL
#undef PINNA_KERNELS_SIMD_INL
#else
#define PINNA_KERNELS_SIMD_INL
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "kernels/layer_norm.hpp"

#ifndef PINNA_UNROLL
// Fully unrolled loops keep a tile in registers.
#define PINNA_UNROLL _Pragma("GCC unroll 8")
#endif

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, 16>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
inline constexpr FloatTag kF;
inline constexpr IntTag kI;
inline constexpr std::size_t kLanes = hn::MaxLanes(kF);
inline constexpr float kLog2E = 1.44269504F;

/// An array of vectors. On ARM, the constructor of a `std::array` cannot call theirs, since it is
/// compiled for another target.
template <class Item, std::size_t Count>
struct Registers {
  HWY_INLINE Registers() {}  // NOLINT(modernize-use-equals-default): it leaves them unset.

  static HWY_INLINE Registers zeros() {
    Registers all;
    if constexpr (requires { Item::zeros(); }) {
      all.fill(Item::zeros());
    } else {
      all.fill(hn::Zero(hn::DFromV<Item>()));
    }
    return all;
  }

  HWY_INLINE Item& operator[](std::size_t i) { return items[i]; }
  HWY_INLINE const Item& operator[](std::size_t i) const { return items[i]; }
  HWY_INLINE Item* begin() { return items; }
  HWY_INLINE Item* end() { return items + Count; }
  HWY_INLINE void fill(const Item& value) { PINNA_UNROLL for (Item& item : items) item = value; }

  Item items[Count];  // NOLINT(modernize-avoid-c-arrays)
};

HWY_INLINE Floats splat(float value) {
  return hn::Set(kF, value);
}

/// Loads at most `count` values, and zeroes the other lanes.
HWY_INLINE Floats load(const float* from, std::size_t count) {
  return HWY_LIKELY(count >= kLanes) ? hn::LoadU(kF, from) : hn::LoadN(kF, from, count);
}

HWY_INLINE void store(Floats values, float* to, std::size_t count) {
  if (HWY_LIKELY(count >= kLanes)) {
    hn::StoreU(values, kF, to);
  } else {
    hn::StoreN(values, kF, to, count);
  }
}

/// Rounds values that fit in an int32. Highway's `NearestInt` also handles values out of range, at
/// three times the cost.
HWY_INLINE Ints nearest_int(Floats x) {
#if HWY_TARGET == HWY_AVX3
  return Ints{_mm512_cvtps_epi32(x.raw)};
#elif HWY_TARGET == HWY_AVX2
  return Ints{_mm256_cvtps_epi32(x.raw)};
#else
  return hn::NearestInt(x);
#endif
}

/// The coefficients are given from the highest power down.
template <class... Lower>
HWY_INLINE Floats polynomial(Floats x, float highest, Lower... lower) {
  Floats sum = splat(highest);
  ((sum = hn::MulAdd(sum, x, splat(lower))), ...);
  return sum;
}

/// 2^x for x <= 0, with a relative error of 4e-6. Clamped at 2^-60, since denormals are slow.
HWY_INLINE Floats exp2(Floats x) {
  x = hn::Max(x, splat(-60));
  const Ints whole = nearest_int(x);
  const Floats fraction = hn::Sub(x, hn::ConvertTo(kF, whole));
  const Floats power =
      polynomial(fraction, 0.00960040924F, 0.0559169775F, 0.240237186F, 0.693121985F, 1.0F);
  return hn::BitCast(kF, hn::Add(hn::BitCast(kI, power), hn::ShiftLeft<23>(whole)));
}

/// The exact (erf) GELU to 1e-4, by a minimax fit of the normal distribution function.
HWY_INLINE Floats gelu(Floats x) {
  const Floats floored = hn::Max(x, splat(-4.25F));
  const Floats t = hn::Min(floored, splat(4.25F));
  const Floats odd = polynomial(hn::Mul(t, t), 6.68854499e-11F, -6.26610176e-09F, 2.58254812e-07F,
                                -6.24239402e-06F, 0.000100182941F, -0.00115210903F, 0.00997201527F,
                                -0.0666157613F, 0.399061383F);
  return hn::Mul(floored, hn::MulAdd(t, odd, splat(0.5F)));
}

HWY_INLINE Floats sigmoid(Floats x) {
  const Floats small = exp2(hn::Mul(hn::Abs(x), splat(-kLog2E)));
  return hn::Div(hn::IfNegativeThenElse(x, small, splat(1)), hn::Add(small, splat(1)));
}

/// Calls `body` with the activation as a function object, so that its loop has no branch.
template <class Body>
HWY_INLINE void with_activation(Activation activation, const Body& body) {
  switch (activation) {
    case Activation::none:
      return body([](Floats x) HWY_ATTR { return x; });
    case Activation::gelu:
      return body([](Floats x) HWY_ATTR { return gelu(x); });
    case Activation::gelu_tanh:
      return body([](Floats x) HWY_ATTR {
        return hn::Mul(x,
                       sigmoid(hn::Mul(x, polynomial(hn::Mul(x, x), 0.0713548163F, 1.59576912F))));
      });
    case Activation::relu:
      return body([](Floats x) HWY_ATTR { return hn::ZeroIfNegative(x); });
    case Activation::silu:
      return body([](Floats x) HWY_ATTR { return hn::Mul(x, sigmoid(x)); });
  }
}

HWY_INLINE void activate_row(Activation activation, float* values, std::size_t count) {
  if (activation == Activation::none) return;
  with_activation(activation, [&](auto function) HWY_ATTR {
    for (std::size_t i = 0; i < count; i += kLanes) {
      store(function(load(values + i, count - i)), values + i, count - i);
    }
  });
}

HWY_INLINE float largest_magnitude(const float* values, std::size_t count) {
  Floats largest = hn::Zero(kF);
  for (std::size_t i = 0; i < count; i += kLanes) {
    largest = hn::Max(largest, hn::Abs(load(values + i, count - i)));
  }
  return hn::ReduceMax(kF, largest);
}

/// The factor that scales `largest` to `limit`, or 0 if that factor would overflow.
HWY_INLINE float factor_to(float limit, float largest) {
  return largest > 1e-30F ? limit / largest : 0;
}

/// Folds `step(sum, values, count)` over a row's vectors, and adds up the lanes. Four sums take
/// turns, so that no addition waits for the one before it.
template <class Step>
HWY_INLINE float sum_over(const float* in, std::size_t width, const Step& step) {
  auto sums = Registers<Floats, 4>::zeros();
  std::size_t i = 0;
  while (i + (4 * kLanes) <= width) {
    PINNA_UNROLL for (Floats& sum : sums) {
      sum = step(sum, hn::LoadU(kF, in + i), kLanes);
      i += kLanes;
    }
  }
  for (; i < width; i += kLanes) sums[0] = step(sums[0], load(in + i, width - i), width - i);
  return hn::ReduceSum(kF, hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])));
}

HWY_INLINE void normalize_row(const float* in, std::size_t width, const Norm norm, float* out) {
  const auto add = [](Floats sum, Floats values, std::size_t)
                       HWY_ATTR { return hn::Add(sum, values); };
  const bool is_centred = norm.shift != nullptr;
  const Floats mean = splat(is_centred ? sum_over(in, width, add) / static_cast<float>(width) : 0);
  const auto add_square = [&](Floats sum, Floats values, std::size_t count) HWY_ATTR {
    const Floats centred = hn::IfThenElseZero(hn::FirstN(kF, count), hn::Sub(values, mean));
    return hn::MulAdd(centred, centred, sum);
  };
  const float variance = sum_over(in, width, add_square) / static_cast<float>(width);
  const Floats inverse = splat(1 / std::sqrt(variance + norm.epsilon));
  for (std::size_t i = 0; i < width; i += kLanes) {
    const std::size_t rest = width - i;
    const Floats unit = hn::Mul(hn::Sub(load(in + i, rest), mean), inverse);
    const Floats shift = is_centred ? load(norm.shift + i, rest) : hn::Zero(kF);
    store(hn::MulAdd(unit, load(norm.scale + i, rest), shift), out + i, rest);
  }
}

/// Replaces each score by 2^(score * scale - offset) and returns their sum. Whole vectors only.
HWY_INLINE Floats exponentiate(float* scores, std::size_t count, float scale, float offset) {
  Floats sum = hn::Zero(kF);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Floats weight = exp2(hn::MulSub(hn::LoadU(kF, scores + i), splat(scale), splat(offset)));
    hn::StoreU(weight, kF, scores + i);
    sum = hn::Add(sum, weight);
  }
  return sum;
}

/// `count` must be a multiple of `kLanes`.
HWY_INLINE float maximum(const float* values, std::size_t count) {
  Floats best = hn::LoadU(kF, values);
  for (std::size_t i = kLanes; i < count; i += kLanes) {
    best = hn::Max(best, hn::LoadU(kF, values + i));
  }
  return hn::ReduceMax(kF, best);
}

}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

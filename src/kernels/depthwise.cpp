#include "kernels/depthwise.hpp"

#include <hwy/cache_control.h>

#include <algorithm>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/depthwise.cpp"
#include "kernels/foreach_isa.hpp"

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

// Calls `body(tap, input)` for the taps that do not fall on padding.
template <class Body>
HWY_INLINE void for_taps(Axis axis, std::size_t output, const Body& body) {
  for (std::size_t tap = 0; tap < axis.taps; ++tap) {
    const std::size_t input = (output * axis.stride) + tap - axis.padding();  // Negatives wrap.
    if (input < axis.inputs) body(tap, input);
  }
}

// The channels are convolved in strips, whose sums stay in registers through all the taps. Whole
// rows of weights and inputs would evict each other from the L1 cache.
constexpr std::size_t kStripVectors = 8;
constexpr std::size_t kStrip = kStripVectors * kLanes;
constexpr std::size_t kPlacesAhead = 4;  // A strip is too narrow for the hardware prefetcher.

// Calls `body(offset, rest)` for each vector of a strip that has `count` channels.
template <class Body>
HWY_INLINE void for_vectors(std::size_t count, const Body& body) {
  PINNA_UNROLL for (std::size_t c = 0; c < kStrip; c += kLanes) body(c, count - std::min(c, count));
}

// Applies the GLU gate to a strip of `count` channels.
HWY_INLINE void gate(const DepthwiseCall& call, const float* in, std::size_t places,
                     std::size_t count, float* out) {
  for (; places > 0; --places, in += call.input_stride, out += kStrip) {
    for_vectors(count, [&](std::size_t c, std::size_t rest) HWY_ATTR {
      hwy::Prefetch(in + (kPlacesAhead * call.input_stride) + c);
      hwy::Prefetch(in + (kPlacesAhead * call.input_stride) + call.channels + c);
      hn::Store(hn::Mul(load(in + c, rest), sigmoid(load(in + call.channels + c, rest))), kF,
                out + c);
    });
  }
}

template <bool IsWhole>
void convolve_strip(Cpu& cpu, std::size_t thread, const DepthwiseCall call, std::size_t begin,
                    std::size_t end, std::size_t channel) {
  const Axis rows = call.rows;
  const Axis columns = call.columns;
  const std::size_t count = IsWhole ? kStrip : call.channels - channel;
  const std::size_t first = std::max(begin * rows.stride, rows.padding()) - rows.padding();
  const std::size_t last = std::min(rows.inputs, ((end - 1) * rows.stride) + rows.padding() + 1);
  const std::size_t places = (last - first) * columns.inputs;
  const std::size_t taps = rows.taps * columns.taps;
  float* weights = cpu.scratch(thread, (taps + places) * kStrip);
  for (std::size_t tap = 0; tap < taps; ++tap) {
    for_vectors(count, [&](std::size_t c, std::size_t rest) HWY_ATTR {
      const Floats values = load(call.weights + (tap * call.channels) + channel + c, rest);
      hn::Store(values, kF, weights + (tap * kStrip) + c);
    });
  }
  const float* input = call.input + (first * columns.inputs * call.input_stride) + channel;
  const std::size_t stride = call.is_gated ? kStrip : call.input_stride;
  if (call.is_gated) {
    gate(call, input, places, count, weights + (taps * kStrip));
    input = weights + (taps * kStrip);
  }

  const std::size_t width = columns.outputs();
  for (std::size_t row = begin; row < end; ++row) {
    for (std::size_t column = 0; column < width; ++column) {
      float* out = call.output + (((row * width) + column) * call.channels) + channel;
      Registers<Floats, kStripVectors> sums;
      for_vectors(count, [&](std::size_t c, std::size_t rest)
                             HWY_ATTR { sums[c / kLanes] = load(call.bias + channel + c, rest); });
      for_taps(rows, row, [&](std::size_t row_tap, std::size_t y) HWY_ATTR {
        for_taps(columns, column, [&](std::size_t column_tap, std::size_t x) HWY_ATTR {
          const float* in = input + ((((y - first) * columns.inputs) + x) * stride);
          const float* tap = weights + (((row_tap * columns.taps) + column_tap) * kStrip);
          for_vectors(count, [&](std::size_t c, std::size_t rest) HWY_ATTR {
            sums[c / kLanes] =
                hn::MulAdd(load(in + c, rest), hn::Load(kF, tap + c), sums[c / kLanes]);
          });
        });
      });
      with_activation(call.activation, [&](auto function) HWY_ATTR {
        for_vectors(count, [&](std::size_t c, std::size_t rest) HWY_ATTR {
          __builtin_prefetch(out + (kPlacesAhead * call.channels) + c, 1);
          store(function(sums[c / kLanes]), out + c, rest);
        });
      });
    }
  }
}

// A task is a strip of about this many input positions, which fit in the L2 cache.
void convolve(Cpu& cpu, const DepthwiseCall& call) {
  constexpr std::size_t kTaskPlaces = 512;
  const std::size_t rows = call.rows.outputs();
  const std::size_t strips = divide_up(call.channels, kStrip);
  const std::size_t height = divide_up(kTaskPlaces, call.rows.stride * call.columns.inputs);
  cpu.parallel(divide_up(rows, height) * strips, [&](std::size_t task, std::size_t thread) {
    const std::size_t begin = task / strips * height;
    const std::size_t channel = task % strips * kStrip;
    (channel + kStrip <= call.channels ? convolve_strip<true>
                                       : convolve_strip<false>)(cpu, thread, call, begin,
                                                                std::min(rows, begin + height),
                                                                channel);
  });
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace pinna::kernels {

void depthwise(Cpu& cpu, const DepthwiseCall& call) {
  const std::size_t rows = call.rows.outputs();
  const auto timer =
      cpu.tally().time(Tally::depthwise, 2 * rows * call.columns.outputs() * call.channels *
                                             call.rows.taps * call.columns.taps);
  PINNA_DISPATCH(cpu.isa(), convolve)(cpu, call);
}

}  // namespace pinna::kernels

#endif

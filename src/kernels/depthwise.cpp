#include "kernels/depthwise.hpp"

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

// The input rows from `first_row` on.
struct Input {
  const float* values;
  std::size_t stride;
  std::size_t first_row;
};

// The sums of a few vectors of channels stay in registers through all the taps.
template <std::size_t Vectors>
HWY_INLINE void convolve_position(const DepthwiseCall& call, Input input, std::size_t row,
                                  std::size_t column, std::size_t first, float* out) {
  const std::size_t count = Vectors > 1 ? kLanes : call.channels - first;
  Registers<Floats, Vectors> sums;
  for (std::size_t v = 0; v < Vectors; ++v) sums[v] = load(call.bias + first + (v * kLanes), count);
  for_taps(call.rows, row, [&](std::size_t row_tap, std::size_t y) HWY_ATTR {
    for_taps(call.columns, column, [&](std::size_t column_tap, std::size_t x) HWY_ATTR {
      const float* in =
          input.values + ((((y - input.first_row) * call.columns.inputs) + x) * input.stride);
      const float* weights =
          call.weights + (((row_tap * call.columns.taps) + column_tap) * call.channels);
      for (std::size_t v = 0; v < Vectors; ++v) {
        const std::size_t c = first + (v * kLanes);
        sums[v] = hn::MulAdd(load(in + c, count), load(weights + c, count), sums[v]);
      }
    });
  });
  for (std::size_t v = 0; v < Vectors; ++v) store(sums[v], out + first + (v * kLanes), count);
}

// Applies the GLU gate to the input rows that output rows `begin` to `end` read.
Input gate(Cpu& cpu, std::size_t thread, const DepthwiseCall& call, std::size_t begin,
           std::size_t end) {
  const std::size_t channels = call.channels;
  const Axis rows = call.rows;
  const std::size_t first = std::max(begin * rows.stride, rows.padding()) - rows.padding();
  const std::size_t last = std::min(rows.inputs, ((end - 1) * rows.stride) + rows.padding() + 1);
  const std::size_t places = (last - first) * call.columns.inputs;
  float* gated = cpu.scratch(thread, places * channels);
  for (std::size_t place = 0; place < places; ++place) {
    const float* in = call.input + (((first * call.columns.inputs) + place) * call.input_stride);
    for (std::size_t c = 0; c < channels; c += kLanes) {
      const std::size_t rest = channels - c;
      store(hn::Mul(load(in + c, rest), sigmoid(load(in + channels + c, rest))),
            gated + (place * channels) + c, rest);
    }
  }
  return {gated, channels, first};
}

void convolve_rows(Cpu& cpu, std::size_t thread, const DepthwiseCall& call, std::size_t begin,
                   std::size_t end) {
  constexpr std::size_t kVectors = 8;
  const Input input =
      call.is_gated ? gate(cpu, thread, call, begin, end) : Input{call.input, call.input_stride, 0};
  const std::size_t columns = call.columns.outputs();
  for (std::size_t place = begin * columns; place < end * columns; ++place) {
    float* out = call.output + (place * call.channels);
    std::size_t c = 0;
    for (; c + (kVectors * kLanes) <= call.channels; c += kVectors * kLanes) {
      convolve_position<kVectors>(call, input, place / columns, place % columns, c, out);
    }
    for (; c < call.channels; c += kLanes) {
      convolve_position<1>(call, input, place / columns, place % columns, c, out);
    }
    activate_row(call.activation, out, call.channels);
  }
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace pinna::kernels {

void depthwise(Cpu& cpu, const DepthwiseCall& call) {
  const auto kernel = PINNA_DISPATCH(cpu.isa(), convolve_rows);
  const std::size_t rows = call.rows.outputs();
  const auto timer =
      cpu.tally().time(Tally::depthwise, 2 * rows * call.columns.outputs() * call.channels *
                                             call.rows.taps * call.columns.taps);
  // Each range recomputes the gate where it overlaps the next, so avoid very short ranges.
  const std::size_t unit = call.is_gated ? call.rows.taps : 1;
  cpu.parallel_ranges(divide_up(rows, unit), 8,
                      [&](std::size_t begin, std::size_t end, std::size_t thread) {
                        kernel(cpu, thread, call, begin * unit, std::min(rows, end * unit));
                      });
}

}  // namespace pinna::kernels

#endif

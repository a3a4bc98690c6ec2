#include "kernels/depthwise.hpp"

#include <algorithm>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/depthwise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

// Calls `body(tap, input)` for the taps that do not fall on padding.
template <class Body>
HWY_INLINE void for_taps(Axis axis, std::size_t output, const Body& body) {
  for (std::size_t tap = 0; tap < axis.taps; ++tap) {
    const std::size_t input = (output * axis.stride) + tap - axis.padding();  // It may wrap.
    if (input < axis.inputs) body(tap, input);
  }
}

void convolve_row(const DepthwiseCall& call, std::size_t row) {
  const std::size_t channels = call.channels;
  const std::size_t columns = call.columns.outputs();
  for (std::size_t column = 0; column < columns; ++column) {
    float* out = call.output + (((row * columns) + column) * channels);
    std::copy_n(call.bias, channels, out);
    for_taps(call.rows, row, [&](std::size_t row_tap, std::size_t y) HWY_ATTR {
      for_taps(call.columns, column, [&](std::size_t column_tap, std::size_t x) HWY_ATTR {
        const float* in = call.input + (((y * call.columns.inputs) + x) * call.input_stride);
        const float* weights =
            call.weights + (((row_tap * call.columns.taps) + column_tap) * channels);
        for (std::size_t c = 0; c < channels; c += kLanes) {
          const std::size_t rest = channels - c;
          store(hn::MulAdd(load(in + c, rest), load(weights + c, rest), load(out + c, rest)),
                out + c, rest);
        }
      });
    });
    activate_row(call.activation, out, channels);
  }
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace pinna::kernels {

void depthwise(Cpu& cpu, const DepthwiseCall& call) {
  constexpr std::size_t kRowsPerTask = 16;
  const auto kernel = PINNA_DISPATCH(cpu.isa(), convolve_row);
  const std::size_t rows = call.rows.outputs();
  cpu.parallel(divide_up(rows, kRowsPerTask), [&](std::size_t task, std::size_t /*thread*/) {
    const std::size_t end = std::min(rows, (task + 1) * kRowsPerTask);
    for (std::size_t row = task * kRowsPerTask; row < end; ++row) kernel(call, row);
  });
}

}  // namespace pinna::kernels

#endif

#include "kernels/layer_norm.hpp"

#include <algorithm>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/layer_norm.cpp"
#include "kernels/foreach_isa.hpp"

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

void norm_row(const float* input, std::size_t width, const Norm& norm, Activation activation,
              float* output) {
  normalize_row(input, width, norm, output);
  activate_row(activation, output, width);
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

void layer_norm(Cpu& cpu, const float* input, std::size_t rows, std::size_t width, const Norm& norm,
                Activation activation, float* output) {
  constexpr std::size_t kRowsPerTask = 32;
  const auto kernel = PINNA_DISPATCH(cpu.isa(), norm_row);
  cpu.parallel(divide_up(rows, kRowsPerTask), [&](std::size_t task, std::size_t /*thread*/) {
    const std::size_t end = std::min(rows, (task + 1) * kRowsPerTask);
    for (std::size_t row = task * kRowsPerTask; row < end; ++row) {
      kernel(input + (row * width), width, norm, activation, output + (row * width));
    }
  });
}

}  // namespace pinna::kernels
#endif

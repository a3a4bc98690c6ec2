#include "kernels/rotary.hpp"

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rotary.cpp"
#include "kernels/foreach_isa.hpp"

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

void turn_row(const RotaryCall& call, std::size_t row) {
  const std::size_t size = call.heads.size;
  const std::size_t half = size / 2;
  const float* cosines = call.factors + (row * 2 * size);
  const float* sines = cosines + size + half;
  for (std::size_t head = 0; head < call.heads.count; ++head) {
    float* values = call.values + (row * call.stride) + (head * size);
    if (call.gains != nullptr)
      normalize_row(values, size, {call.gains + (head * size), nullptr, call.epsilon}, values);
    for (std::size_t d = 0; d < half; d += kLanes) {
      const std::size_t rest = half - d;
      const Floats low = load(values + d, rest);
      const Floats high = load(values + half + d, rest);
      const Floats cosine = load(cosines + d, rest);
      const Floats sine = load(sines + d, rest);
      store(hn::NegMulAdd(high, sine, hn::Mul(low, cosine)), values + d, rest);
      store(hn::MulAdd(low, sine, hn::Mul(high, cosine)), values + half + d, rest);
    }
  }
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

void rotary(Cpu& cpu, const RotaryCall& call) {
  const auto kernel = PINNA_DISPATCH(cpu.isa(), turn_row);
  cpu.parallel_ranges(call.rows, SIZE_MAX,
                      [&](std::size_t begin, std::size_t end, std::size_t /*thread*/) {
                        for (std::size_t row = begin; row < end; ++row) kernel(call, row);
                      });
}

}  // namespace pinna::kernels
#endif

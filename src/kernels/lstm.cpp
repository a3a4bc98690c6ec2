#include "kernels/lstm.hpp"

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lstm.cpp"
#include "kernels/foreach_isa.hpp"

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats fast_tanh(Floats x) {
  return hn::MulSub(sigmoid(hn::Add(x, x)), splat(2), splat(1));
}

void update_cell(const float* gates, std::size_t width, float* cell, float* hidden) {
  for (std::size_t i = 0; i < width; i += kLanes) {
    const std::size_t rest = width - i;
    const auto gate = [&](std::size_t kind)
                          HWY_ATTR { return load(gates + (kind * width) + i, rest); };
    const Floats kept = hn::Mul(sigmoid(gate(1)), load(cell + i, rest));
    const Floats next = hn::MulAdd(sigmoid(gate(0)), fast_tanh(gate(2)), kept);
    store(next, cell + i, rest);
    store(hn::Mul(sigmoid(gate(3)), fast_tanh(next)), hidden + i, rest);
  }
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

void lstm_cell(Isa isa, const float* gates, std::size_t width, float* cell, float* hidden) {
  PINNA_DISPATCH(isa, update_cell)(gates, width, cell, hidden);
}

}  // namespace pinna::kernels
#endif

#include "kernels/top_k.hpp"

#include <algorithm>
#include <limits>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/top_k.cpp"
#include "kernels/foreach_isa.hpp"

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

constexpr float kRuledOut = -std::numeric_limits<float>::infinity();

// Inserts `place` into the top `count`. Returns the threshold that later logits must exceed.
float keep(const float* logits, std::size_t place, std::size_t count,
           std::vector<std::size_t>& indices) {
  const auto is_lower = [&](std::size_t other) { return logits[other] < logits[place]; };
  indices.insert(std::ranges::find_if(indices, is_lower), place);
  if (indices.size() > count) indices.pop_back();
  return indices.size() < count ? kRuledOut : logits[indices.back()];
}

TopK scan(const float* logits, std::size_t size, std::size_t count) {
  const auto at = [&](std::size_t i) HWY_ATTR {
    return HWY_LIKELY(size - i >= kLanes) ? hn::LoadU(kF, logits + i)
                                          : hn::LoadNOr(splat(kRuledOut), kF, logits + i, size - i);
  };
  TopK peaks{.log_sum_exp = kRuledOut};
  peaks.indices.reserve(count + 1);
  float bar = kRuledOut;
  for (std::size_t i = 0; i < size; i += kLanes) {
    if (HWY_LIKELY(hn::AllFalse(kF, hn::Gt(at(i), splat(bar))))) continue;
    for (std::size_t place = i; place < std::min(size, i + kLanes); ++place) {
      if (logits[place] > bar) bar = keep(logits, place, count, peaks.indices);
    }
  }
  if (peaks.indices.empty()) return peaks;

  const float highest = logits[peaks.indices.front()];
  Floats sum = hn::Zero(kF);
  for (std::size_t i = 0; i < size; i += kLanes) {
    sum = hn::Add(sum, exp2(hn::Mul(hn::Sub(at(i), splat(highest)), splat(kLog2E))));
  }
  peaks.log_sum_exp = highest + std::log(hn::ReduceSum(kF, sum));
  return peaks;
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

TopK top_k(Isa isa, std::span<const float> logits, std::size_t count) {
  return PINNA_DISPATCH(isa, scan)(logits.data(), logits.size(), count);
}

}  // namespace pinna::kernels
#endif

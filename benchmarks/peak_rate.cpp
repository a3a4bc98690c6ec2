#include "peak_rate.hpp"

#include <algorithm>
#include <chrono>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "peak_rate.cpp"
#define PINNA_KERNEL_MULTIPLIES_BYTES
#include "kernels/foreach_isa.hpp"

#include "kernels/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

constexpr std::size_t kRounds = 1 << 20;

// Keeps the compiler from knowing a value, and so from saving any of the work on it.
template <class Vector>
HWY_INLINE void hide(Vector& vector) {
#if HWY_ARCH_X86
  asm volatile("" : "+v"(vector.raw));
#else
  asm volatile("" : "+m"(vector));
#endif
}

// Each round is a tile of the same shape as the kernels'.
template <class Vector, std::size_t Rows, class Step>
HWY_INLINE double count_steps(const Step& step) {
  auto sums = Tile<Vector, Rows>::zeros();
  for (std::size_t round = 0; round < kRounds; ++round) {
    PINNA_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      PINNA_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
        Vector sum = step(sums[r][v]);
        hide(sum);
        sums[r][v] = sum;
      }
    }
  }
  return kRounds * Rows * kTileVectors;
}

#ifdef PINNA_TARGET_HAS_AMX
double byte_work() {
  const MatrixScope scope;
  for (std::size_t round = 0; round < kRounds; ++round) {
    add_matrix_product<0, 4, 6>();
    add_matrix_product<1, 4, 7>();
    add_matrix_product<2, 5, 6>();
    add_matrix_product<3, 5, 7>();
  }
  return 2.0 * kRounds * kSlabRows * kSlabRows * kMatrixDepth;
}
#else
// With narrow sums, a step is a whole chunk and its widening.
double byte_work() {
  Unsigned weights = hn::Zero(UnsignedByteTag());
  Signed inputs = hn::Zero(ByteTag());
  hide(weights);
  constexpr std::size_t kBytes = kSumsAreNarrow ? kChunk : kQuad;
  return 2 * kBytes * kLanes * count_steps<Ints, kIntTileRows>([&](Ints sum) HWY_ATTR {
           if constexpr (!kSumsAreNarrow) return add_quads(sum, weights, inputs);
           auto group = hn::Zero(ShortTag());
           PINNA_UNROLL for (std::size_t q = 0; q < kChunkQuads; ++q) {
             hide(inputs);
             group = hn::Add(group, hn::SatWidenMulPairwiseAdd(ShortTag(), weights, inputs));
           }
           return hn::Add(sum, hn::WidenMulPairwiseAdd(kI, group, hn::Set(ShortTag(), 1)));
         });
}
#endif

double float_work() {
  Floats factor = hn::Zero(kF);
  hide(factor);
  return 2 * kLanes * count_steps<Floats, kTileRows>([&](Floats sum) HWY_ATTR {
           return hn::MulAdd(factor, factor, sum);
         });
}

double read_work(const std::int32_t* values, std::size_t count) {
  Ints all = hn::Zero(kI);
  for (std::size_t i = 0; i < count; i += kLanes) all = hn::Or(all, hn::Load(kI, values + i));
  hide(all);
  return static_cast<double>(count * sizeof(std::int32_t));
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

PeakRates measure_peak_rates(Cpu& cpu) {
  const auto best_rate = [&](const auto& work) {
    double best = 0;
    for (int trial = 0; trial < 20; ++trial) {
      std::atomic<double> done = 0;
      const auto start = std::chrono::steady_clock::now();
      cpu.parallel(cpu.threads(),
                   [&](std::size_t task, std::size_t /*thread*/) { done += work(task); });
      best = std::max(
          best,
          done / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
  };
  const std::size_t share = round_up((std::size_t{128} << 20) / cpu.threads(), kWidestTile);
  Buffer<std::int32_t> memory(share * cpu.threads());
  std::fill_n(memory.data(), memory.size(), 1);
  return {best_rate([&](std::size_t) { return PINNA_DISPATCH(cpu.isa(), byte_work)(); }),
          best_rate([&](std::size_t) { return PINNA_DISPATCH(cpu.isa(), float_work)(); }),
          best_rate([&](std::size_t task) {
            return PINNA_DISPATCH(cpu.isa(), read_work)(memory.data() + (task * share), share);
          })};
}

}  // namespace pinna::kernels
#endif

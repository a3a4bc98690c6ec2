#include "kernels/spectrum.hpp"

#include <cmath>
#include <numbers>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/spectrum.cpp"
#include "kernels/foreach_isa.hpp"

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pinna::kernels::HWY_NAMESPACE {
namespace {

constexpr std::size_t kHalf = Spectrum::kTaps / 2;
constexpr std::size_t kQuarter = Spectrum::kTaps / 4;

// Windows the samples and folds them into four quarters, each of which combines taps 1 to 64 with
// their mirror images. The window is zero at tap 0, and tap 128 is added in `combine`.
void fold(const float* samples, const float* window, float* quarters) {
  const auto tap = [&](std::size_t first) HWY_ATTR {
    return hn::Mul(hn::LoadU(kF, samples + first), hn::LoadU(kF, window + first));
  };
  for (std::size_t i = 0; i < kQuarter; i += kLanes) {
    const Floats early = tap(i + 1);
    const Floats late = tap(kHalf + i + 1);
    const Floats early_mirror = hn::Reverse(kF, tap(kHalf - i - kLanes));
    const Floats late_mirror = hn::Reverse(kF, tap(Spectrum::kTaps - i - kLanes));
    const Floats sum = hn::Add(early, late);
    const Floats sum_mirror = hn::Add(early_mirror, late_mirror);
    const Floats difference = hn::Sub(early, late);
    const Floats difference_mirror = hn::Sub(early_mirror, late_mirror);
    hn::StoreU(hn::Add(sum, sum_mirror), kF, quarters + i);
    hn::StoreU(hn::Sub(sum, sum_mirror), kF, quarters + kQuarter + i);
    hn::StoreU(hn::Sub(difference, difference_mirror), kF, quarters + (2 * kQuarter) + i);
    hn::StoreU(hn::Add(difference, difference_mirror), kF, quarters + (3 * kQuarter) + i);
  }
}

// Computes the magnitudes. The Nyquist bin needs no matrix product: its cosine is just +1 or -1.
void combine(const float* folded, const float* parts, float middle, float* magnitudes) {
  const auto length = [&](std::size_t first, float shift) HWY_ATTR {
    const Floats real = hn::Add(hn::LoadU(kF, parts + first), splat(shift));
    const Floats imaginary = hn::LoadU(kF, parts + first + kQuarter);
    return hn::Sqrt(hn::MulAdd(real, real, hn::Mul(imaginary, imaginary)));
  };
  Floats sums = hn::Zero(kF);
  for (std::size_t i = 0; i < kQuarter; i += kLanes) {
    hn::StoreInterleaved2(length(i, middle), length(kHalf + i, -middle), kF, magnitudes + (2 * i));
    sums = hn::Add(sums, hn::LoadU(kF, folded + i));
  }
  const float alternating = hn::ReduceSum(kF, hn::OddEven(sums, hn::Neg(sums)));
  magnitudes[kHalf] = std::abs(alternating - (folded[kQuarter - 1] / 2) + middle);
}

}  // namespace
}  // namespace pinna::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinna::kernels {

Spectrum::Spectrum() {
  constexpr double kStep = 2 * std::numbers::pi / kTaps;
  constexpr std::size_t kSize = kTaps / 4;
  for (std::size_t i = 0; i < kTaps; ++i) {
    window_[i] = static_cast<float>(0.5 - (0.5 * std::cos(kStep * static_cast<double>(i))));
  }
  for (std::size_t quarter = 0; quarter < 4; ++quarter) {
    const auto read = [&](std::size_t first, std::size_t rows, float* out) {
      for (std::size_t row = first; row < first + rows; ++row) {
        const std::size_t bin = (2 * row) + (quarter / 2);
        for (std::size_t tap = 1; tap <= kSize; ++tap) {
          const double angle = kStep * static_cast<double>(bin * tap);
          const double weight = quarter % 2 == 0 ? std::cos(angle) : std::sin(angle);
          *out++ = static_cast<float>(tap == kSize ? weight / 2 : weight);  // Folded in twice.
        }
      }
    };
    quarters_.emplace_back(WeightSource{kSize, kSize, read});
  }
}

void Spectrum::operator()(Cpu& cpu, std::span<const float* const> starts, float* magnitudes) const {
  const std::size_t rows = starts.size();
  float* folded = cpu.shared_scratch(2 * rows * kTaps);
  float* parts = folded + (rows * kTaps);
  const auto fold_row = PINNA_DISPATCH(cpu.isa(), fold);
  for (std::size_t row = 0; row < rows; ++row) {
    fold_row(starts[row], window_.data(), folded + (row * kTaps));
  }
  for (std::size_t first = 0; const FloatWeights& quarter : quarters_) {
    linear(cpu, quarter,
           {.input = folded + first,
            .rows = rows,
            .input_stride = kTaps,
            .output = parts + first,
            .output_stride = kTaps});
    first += quarter.inputs;
  }
  const auto combine_row = PINNA_DISPATCH(cpu.isa(), combine);
  for (std::size_t row = 0; row < rows; ++row) {
    combine_row(folded + (row * kTaps), parts + (row * kTaps), starts[row][kTaps / 2],
                magnitudes + (row * kBins));
  }
}

}  // namespace pinna::kernels
#endif

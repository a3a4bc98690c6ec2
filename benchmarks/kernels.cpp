// Each kernel at a shape of whisper-base or wav2vec2-base, as a share of the peak that bounds it.

#include <benchmark/benchmark.h>

#include <random>

#include "base/host.hpp"
#include "kernels/linear.hpp"
#include "kernels/quantized_cache.hpp"
#include "peak_rate.hpp"

namespace pinna::kernels {
namespace {

constexpr Heads kHeads{8, 64};
constexpr std::size_t kFrames = 1500;

Cpu& cpu() {
  static Cpu shared(chosen_isa(), usable_cores());
  return shared;
}

std::vector<float> noise(std::size_t count) {
  std::minstd_rand generator;
  std::normal_distribution<float> normal;
  std::vector<float> values(count);
  std::ranges::generate(values, [&] { return normal(generator); });
  return values;
}

template <class Work>
void measure(benchmark::State& state, std::size_t amount, double PeakRates::* bound,
             const Work& work) {
  static const PeakRates peak = measure_peak_rates(cpu());
  const auto start = std::chrono::steady_clock::now();
  while (state.KeepRunning()) work();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const double rate =
      static_cast<double>(amount) * static_cast<double>(state.iterations()) / elapsed.count();
  state.counters[bound == &PeakRates::bytes_read ? "bytes/s" : "operations/s"] = rate;
  state.counters["peak"] = peak.*bound;
  state.counters["% of peak"] = std::round(100 * rate / (peak.*bound));
}

// The arguments are the rows, inputs and outputs.
template <class Weights>
void product(benchmark::State& state) {
  const std::size_t rows = state.range(0);
  const std::size_t inputs = state.range(1);
  const std::size_t outputs = state.range(2);
  const std::vector<float> input = noise(std::max(rows, kPanelColumns) * inputs);
  const WeightSource source{outputs, inputs,
                            [&](std::size_t /*first*/, std::size_t count, float* out) {
                              std::copy_n(input.data(), count * inputs, out);
                            }};
  std::vector<float> output(rows * outputs);
  const LinearCall call{input.data(), rows, inputs, output.data(), outputs};
  const std::size_t operations = 2 * rows * inputs * outputs;
  if constexpr (std::is_same_v<Weights, PackedWeights>) {
    const Weights weights(cpu(), source);
    measure(state, operations, &PeakRates::byte_operations, [&] { linear(cpu(), weights, call); });
  } else {
    const Weights weights(source);
    measure(state, operations, &PeakRates::float_operations, [&] { linear(cpu(), weights, call); });
  }
}

// On noise, no block of keys can be passed over.
void encoder_attention(benchmark::State& state) {
  const std::size_t length = state.range(0);
  const std::vector<float> qkv = noise(3 * length * kHeads.width());
  std::vector<float> output(length * kHeads.width());
  measure(state, 4 * length * length * kHeads.width(), &PeakRates::byte_operations,
          [&] { self_attention(cpu(), qkv.data(), length, kHeads, output.data()); });
}

// A step of eight windows through six layers. The argument is the beam size.
void cross_attention(benchmark::State& state) {
  constexpr std::size_t kCaches = 48;
  const std::vector<float> rows = noise(2 * kFrames * kHeads.width());
  std::vector<QuantizedCache> caches;
  caches.reserve(kCaches);
  std::vector<CacheView> views;
  while (caches.size() < kCaches) {
    store(cpu(), caches.emplace_back(kHeads, kFrames), 0, rows.data(), 2 * kHeads.width(), kFrames);
    views.insert(views.end(), state.range(0), {&caches.back(), kFrames});
  }
  std::vector<float> output(views.size() * kHeads.width());
  measure(state, kCaches * 2 * kFrames * (kHeads.width() + (kHeads.count * sizeof(float))),
          &PeakRates::bytes_read,
          [&] { attend(cpu(), views, rows.data(), kHeads.width(), output.data()); });
}

// NOLINTBEGIN(bugprone-throwing-static-initialization): this is how benchmarks are registered.
BENCHMARK(product<PackedWeights>)
    ->Args({1500, 512, 2048})
    ->Args({1500, 2048, 512})
    ->Args({350, 768, 3072})
    ->Args({8, 512, 51865});
BENCHMARK(product<FloatWeights>)->Args({3000, 400, 402});
BENCHMARK(encoder_attention)->Arg(1500)->Arg(350);
BENCHMARK(cross_attention)->Arg(1)->Arg(5);
// NOLINTEND(bugprone-throwing-static-initialization)

}  // namespace
}  // namespace pinna::kernels

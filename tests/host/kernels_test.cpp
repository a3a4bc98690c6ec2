#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <limits>
#include <map>
#include <numbers>
#include <numeric>
#include <random>

#include "kernels/attention.hpp"
#include "kernels/depthwise.hpp"
#include "kernels/linear.hpp"
#include "kernels/linear_short.hpp"
#include "kernels/lstm.hpp"
#include "kernels/quantized_cache.hpp"
#include "kernels/relative_attention.hpp"
#include "kernels/rotation.hpp"
#include "kernels/spectrum.hpp"
#include "kernels/top_k.hpp"
#include "packing/checksum.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

using kernels::Activation;
using kernels::Isa;
using Values = std::vector<float>;

Values noise(std::size_t count, unsigned seed, float spread = 1) {
  std::mt19937 generator(seed);
  std::normal_distribution<float> normal(0, spread);
  Values values(count);
  for (float& value : values) value = normal(generator);
  return values;
}

double relative_error(const Values& actual, const Values& expected) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::pow(static_cast<double>(actual.at(i)) - expected[i], 2);
    size += std::pow(expected[i], 2);
  }
  return std::sqrt(error / size);
}

struct Product {
  std::size_t rows;
  std::size_t inputs;
  std::size_t outputs;
  Values input = noise(rows * inputs, 1);
  Values weights = noise(outputs * inputs, 2);

  [[nodiscard]] kernels::WeightSource source() const {
    return {outputs, inputs, [this](std::size_t first, std::size_t count, float* out) {
              std::copy_n(weights.data() + (first * inputs), count * inputs, out);
            }};
  }

  [[nodiscard]] Values exact() const {
    Values output(rows * outputs);
    for (std::size_t i = 0; i < output.size(); ++i) {
      const float* row = input.data() + (i / outputs * inputs);
      output[i] = static_cast<float>(
          std::inner_product(row, row + inputs, weights.data() + (i % outputs * inputs), 0.0));
    }
    return output;
  }

  template <class Packed>
  Values with(kernels::Cpu& cpu, const Packed& packed, kernels::LinearCall call = {}) const {
    Values output((rows * outputs) + 1, 7);
    call.input = input.data();
    call.rows = rows;
    call.input_stride = inputs;
    call.output = output.data();
    call.output_stride = outputs;
    linear(cpu, packed, call);
    EXPECT_EQ(output.back(), 7) << "a store went past the end";
    output.pop_back();
    return output;
  }

  Values in_int8(kernels::Cpu& cpu, const kernels::LinearCall& call = {}) const {
    return with(cpu, kernels::PackedWeights(cpu, source()), call);
  }
  Values in_int4(kernels::Cpu& cpu) const {
    return with(cpu, kernels::PackedWeights(cpu, source(), kernels::Bits::four));
  }
  Values in_f32(kernels::Cpu& cpu, const kernels::LinearCall& call = {}) const {
    return with(cpu, kernels::FloatWeights(source()), call);
  }
};

// The values that the kernels' rotation turns into `rotated`.
Values unrotated(const Values& rotated) {
  constexpr std::size_t kBlock = kernels::kRotationBlock;
  Values values(rotated.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = 0; j < kBlock; ++j) {
      const float sign = std::popcount((i % kBlock) & j) % 2 == 0 ? 1 : -1;
      values[i] +=
          sign * kernels::kRotationSigns.at(i % kBlock) * rotated[(i / kBlock * kBlock) + j];
    }
  }
  return values;
}

Values exact_norm(Values values, const Values& scale, const Values& shift) {
  const auto width = static_cast<double>(scale.size());
  for (std::size_t start = 0; start < values.size(); start += scale.size()) {
    const auto row = std::span(values).subspan(start, scale.size());
    const double mean = std::reduce(row.begin(), row.end(), 0.0) / width;
    double variance = 0;
    for (const float value : row) variance += std::pow(value - mean, 2) / width;
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] =
          static_cast<float>(((row[i] - mean) / std::sqrt(variance + 1e-5) * scale[i]) + shift[i]);
    }
  }
  return values;
}

float exact_gelu(float x) {
  return x * std::erfc(-x / std::numbers::sqrt2_v<float>) / 2;
}

// For the first `queries` rows of `qkv`.
Values exact_attention(const Values& qkv, std::size_t length, kernels::Heads heads,
                       std::size_t queries) {
  const std::size_t width = heads.width();
  Values output(queries * width);
  for (std::size_t i = 0; i < queries * heads.count; ++i) {
    const auto at = [&](std::size_t row, std::size_t part) {
      return qkv.data() + (((3 * row) + part) * width) + (i % heads.count * heads.size);
    };
    const float* query = at(i / heads.count, 0);
    std::vector<double> weights(length);
    for (std::size_t t = 0; t < length; ++t) {
      weights[t] =
          std::inner_product(query, query + heads.size, at(t, 1), 0.0) / std::sqrt(heads.size);
    }
    const double highest = std::ranges::max(weights);
    for (double& weight : weights) weight = std::exp(weight - highest);
    const double total = std::reduce(weights.begin(), weights.end());
    for (std::size_t t = 0; t < length; ++t) {
      for (std::size_t d = 0; d < heads.size; ++d) {
        output[(i * heads.size) + d] += static_cast<float>(weights[t] / total * at(t, 2)[d]);
      }
    }
  }
  return output;
}

class Kernels : public testing::TestWithParam<Isa> {
 protected:
  void SetUp() override {
    if (std::ranges::count(kernels::available_isas(), GetParam()) == 0) {
      GTEST_SKIP() << "this processor lacks " << to_string(GetParam());
    }
  }

  kernels::Cpu cpu_{GetParam(), 3};
};

TEST_P(Kernels, ProductsOfAwkwardShapesAreRight) {
  for (const Product& product :
       {Product{1, 10, 17}, Product{5, 128, 64}, Product{13, 240, 131}, Product{11, 1000, 48},
        Product{215, 130, 70}, Product{901, 40, 70}}) {
    const Values exact = product.exact();
    EXPECT_LT(relative_error(product.in_f32(cpu_), exact), 2e-6) << product.rows;
    EXPECT_LT(relative_error(product.in_int8(cpu_), exact), 0.02) << product.rows;
    EXPECT_LT(relative_error(product.in_int4(cpu_), exact), 0.09) << product.rows;
  }
}

TEST_P(Kernels, ProductsIn16BitsAreCloseAndCannotOverflow) {
  for (const auto& [rows, inputs, outputs] :
       {std::array<std::size_t, 3>{1, 128, 512}, {7, 387, 128}, {32, 1, 3}, {13, 258, 70}}) {
    Product product{rows, inputs, outputs};
    const auto error = [&] {
      return relative_error(product.with(cpu_, kernels::ShortWeights(product.source())),
                            product.exact());
    };
    EXPECT_LT(error(), 4e-4) << inputs;
    // Parallel rows give the largest sums.
    std::ranges::fill(product.input, -3e6F);
    std::ranges::fill(product.weights, -2);
    std::fill_n(product.weights.begin(), inputs, 0);
    EXPECT_LT(error(), 1e-3) << inputs;
  }
}

// After rotation every byte of a quad is at its limit or 0, in all patterns: in every quad, which
// would overflow a group's 16-bit sum, or in one of eight, which would saturate a pair's.
TEST_P(Kernels, Int8ProductsSurviveTheWorstInputs) {
  constexpr std::size_t kDepth = 1024;
  Values patterns;
  for (const bool sparse : {false, true}) {
    for (unsigned code = 1; code < 81; ++code) {
      for (std::size_t k = 0; k < kDepth; ++k) {
        const float value =
            std::array{0.0F, 1.0F, -1.0F}.at(code / std::array{1, 3, 9, 27}.at(k % 4) % 3);
        patterns.push_back(sparse && (k >= kDepth / 4 || k % 8 >= 4) ? 0 : value);
      }
    }
  }
  const Values worst = unrotated(patterns);
  const Product product{160, kDepth, 160, worst, worst};
  const Values exact = product.exact();
  const Values actual = product.in_int8(cpu_);
  const Values narrow = product.in_int4(cpu_);
  const float largest = std::ranges::max(exact);
  for (std::size_t i = 0; i < exact.size(); ++i) {
    ASSERT_NEAR(actual[i], exact[i], 0.02 * largest) << i;
    ASSERT_NEAR(narrow[i], exact[i], 0.2 * largest) << i;
  }
}

TEST_P(Kernels, AnOutlierChannelDoesNotDrownTheOthers) {
  Product product{4, 256, 64};
  for (std::size_t row = 0; row < product.rows; ++row) product.input[row * product.inputs] = 100;
  for (std::size_t row = 0; row < product.outputs; ++row) product.weights[row * product.inputs] = 0;
  EXPECT_LT(relative_error(product.in_int8(cpu_), product.exact()), 0.12);
}

TEST_P(Kernels, ZerosAndExtremeScalesStayFinite) {
  for (const float scale : {0.0F, 1e-38F, 1e-20F, 1e20F}) {
    Product product{2, 128, 16};
    for (float& value : product.input) value *= scale;
    const Values actual = product.in_int8(cpu_);
    const Values exact = product.exact();
    for (std::size_t i = 0; i < exact.size(); ++i) ASSERT_NEAR(actual[i], exact[i], scale + 1e-30F);
  }
}

TEST_P(Kernels, ARowDoesNotDependOnItsCompanionsOrTheThreads) {
  const Product all{101, 300, 200};
  const Values int8 = all.in_int8(cpu_, {.activation = Activation::gelu});
  const Values f32 = all.in_f32(cpu_);
  kernels::Cpu single(GetParam(), 1);
  for (const std::ptrdiff_t row : {0, 47, 100}) {
    const Product one{
        1, 300, 200, {all.input.begin() + (row * 300), all.input.begin() + ((row + 1) * 300)}};
    EXPECT_TRUE(std::ranges::equal(one.in_int8(single, {.activation = Activation::gelu}),
                                   std::span(int8).subspan(row * 200, 200)));
    EXPECT_TRUE(std::ranges::equal(one.in_f32(single), std::span(f32).subspan(row * 200, 200)));
  }
}

TEST_P(Kernels, APairOfProductsGivesTheBitsOfTwoWhateverTheThreads) {
  const Product first{1001, 50, 150};
  const Values bias = noise(first.outputs, 3);
  const kernels::LinearCall activated{.bias = bias.data(), .activation = Activation::silu};
  kernels::Cpu many(GetParam(), 5);
  ASSERT_FALSE(should_fuse_pair(many, first.rows));
  const Product second{first.rows, first.outputs, first.inputs, first.in_int8(many, activated)};
  Values paired(first.input.size());
  linear_pair(cpu_, {cpu_, first.source()},
              {first.input.data(), first.rows, first.inputs, nullptr, 0, nullptr, bias.data(),
               Activation::silu},
              {cpu_, second.source()},
              {.output = paired.data(), .output_stride = 50, .residual = first.input.data()});
  EXPECT_TRUE(paired == second.in_int8(many, {.residual = first.input.data()}));
}

// A cache may hold what any earlier build packed. If this fails, raise `kPackingVersion`.
TEST_P(Kernels, PackedBytesStayAsTheyAreWithinAVersion) {
  Product product{1, 200, 70};
  for (std::size_t i = 0; i < product.weights.size(); ++i) {
    product.weights[i] = static_cast<float>(i * i % 251) - 125;
  }
  std::uint64_t sum = kernels::kPackingVersion;
  for (const auto bits : {kernels::Bits::eight, kernels::Bits::four}) {
    const kernels::PackedWeights packed(cpu_, product.source(), bits);
    sum = packing::checksum(std::as_bytes(std::span(packed.data.get(), packed.bytes())), sum);
  }
  if (layout_of(GetParam()) != Isa::avx2) GTEST_SKIP() << "only the layout of AVX2 is on record";
  EXPECT_EQ(sum, 16766898850433154577U);
}

TEST_P(Kernels, NormBiasGeluAndResidualFuse) {
  const Product product{7, 150, 37};
  const Values scale = noise(150, 3, 0.2F);
  const Values shift = noise(150, 4, 0.1F);
  const Values bias = noise(37, 5);
  const Values residual = noise(product.rows * product.outputs, 6);
  Values exact = Product{7, 150, 37, exact_norm(product.input, scale, shift)}.exact();
  for (std::size_t i = 0; i < exact.size(); ++i) {
    exact[i] = exact_gelu(exact[i] + bias[i % 37]) + residual[i];
  }
  const kernels::Norm norm{scale.data(), shift.data(), 1e-5F};
  const kernels::LinearCall call{.norm = &norm,
                                 .bias = bias.data(),
                                 .activation = Activation::gelu,
                                 .residual = residual.data()};
  EXPECT_LT(relative_error(product.in_f32(cpu_, call), exact), 1e-4);
  EXPECT_LT(relative_error(product.in_int8(cpu_, call), exact), 0.02);
}

TEST_P(Kernels, ActivationsHoldOverTheWholeLine) {
  Product identity{4001, 1, 1, Values(4001), {1}};
  for (std::size_t i = 0; i < 4001; ++i) {
    identity.input[i] = std::sinh((static_cast<float>(i) - 2000) / 200);
  }
  const auto check = [&](Activation activation, auto exact) {
    const Values actual = identity.in_f32(cpu_, {.activation = activation});
    for (std::size_t i = 0; i < actual.size(); ++i) {
      const float x = identity.input[i];
      ASSERT_NEAR(actual[i], exact(x), 1e-4 + (2e-5 * std::max(x, 0.0F))) << x;
    }
  };
  check(Activation::gelu, exact_gelu);
  check(Activation::gelu_tanh, [](double x) {
    return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + (0.044715 * x * x * x)))) / 2;
  });
  check(Activation::relu, [](double x) { return std::max(x, 0.0); });
  check(Activation::silu, [](double x) { return x / (1 + std::exp(-x)); });
}

TEST_P(Kernels, LayerNormCopesWithALargeMean) {
  Values input = noise(std::size_t{70} * 45, 1);
  for (float& value : input) value += 1000;
  const Values scale = noise(45, 2);
  const Values shift = noise(45, 3);
  Values exact = exact_norm(input, scale, shift);
  std::ranges::transform(exact, exact.begin(), exact_gelu);
  layer_norm(cpu_, input.data(), 70, 45, {scale.data(), shift.data(), 1e-5F}, Activation::gelu,
             input.data());
  EXPECT_LT(relative_error(input, exact), 1e-3);
}

TEST_P(Kernels, AttentionIsCloseAcrossBlocksAndDespiteLargeMeans) {
  for (const auto& [length, size, mean] : {std::tuple<std::size_t, std::size_t, float>{1, 64, 0},
                                           {101, 80, 0},
                                           {263, 64, 0},
                                           {263, 20, 1}}) {
    const kernels::Heads heads{2, size};
    Values qkv = noise(length * 3 * heads.width(), 1);
    for (std::size_t i = 0; i < qkv.size(); ++i) {
      const std::size_t part = i / heads.width() % 3;
      if (i % size == 3) qkv[i] += mean * (part == 0 ? 5.0F : 300.0F);
    }
    Values output(length * heads.width());
    self_attention(cpu_, qkv.data(), length, heads, output.data());
    Values exact = exact_attention(qkv, length, heads, length);
    for (std::size_t i = 3; i < exact.size(); i += size) {
      exact[i] -= 300 * mean;
      output[i] -= 300 * mean;
    }
    EXPECT_LT(relative_error(output, exact), 0.03) << length;
  }
}

// Scores and values come in long runs, so that the sums in 16 bits are at their largest.
TEST_P(Kernels, AttentionNeitherOverflowsNorLosesALongTailBesideAPeak) {
  constexpr std::size_t kLength = 1024;
  const kernels::Heads heads{1, 64};
  for (const float peak : {0.0F, 7.0F, 500.0F}) {
    Values qkv(kLength * 192);
    for (std::size_t t = 0; t < kLength; ++t) {
      qkv[t * 192] = 8;
      qkv[(t * 192) + 64] = t >= 128 && t < 512 ? 0 : -peak;
      std::fill_n(&qkv[(t * 192) + 128], 64, t > 0 && t < 512 ? 3.0F : -3.0F);
    }
    qkv[64] = peak;
    Values output(kLength * 64);
    self_attention(cpu_, qkv.data(), kLength, heads, output.data());
    EXPECT_NEAR(output.back(), exact_attention(qkv, kLength, heads, 1).front(), 0.05) << peak;
  }
}

TEST_P(Kernels, RelativeAttentionIsCloseAtAnyLengthAndDespiteLargeMeans) {
  constexpr std::size_t kLongest = 131;
  constexpr std::size_t kPerHead = kernels::RelativeKeys::per_head(kLongest);
  for (const auto& [length, size] :
       {std::pair<std::size_t, std::size_t>{1, 20}, {7, 20}, {64, 128}, {70, 20}, {kLongest, 80}}) {
    const kernels::Heads heads{2, size};
    const std::size_t width = heads.width();
    Values qkv = noise(length * 3 * width, 1);
    for (std::size_t t = 0; t < length; ++t) qkv[(((3 * t) + 1) * width) + 3] += 300;
    const Product keys{1, size, heads.count * kPerHead};
    const auto distance = [&](std::size_t row, std::size_t d) {
      return keys.weights[((((d / heads.size) * kPerHead) + row) * heads.size) + (d % heads.size)];
    };
    const Values biases = noise(2 * width, 3);
    Values exact(length * width);
    for (std::size_t at = 0; at < exact.size(); at += heads.size) {
      const std::size_t query = at / width;
      const std::size_t first = at % width;
      std::vector<double> weights(length);
      for (std::size_t key = 0; key < length; ++key) {
        for (std::size_t d = first; d < first + heads.size; ++d) {
          const double q = qkv[(query * 3 * width) + d];
          weights[key] += ((q + biases[d]) * qkv[(((key * 3) + 1) * width) + d]) +
                          ((q + biases[width + d]) * distance(kLongest - 1 - query + key, d));
        }
        weights[key] = std::exp(weights[key] / std::sqrt(heads.size));
      }
      const double total = std::reduce(weights.begin(), weights.end());
      for (std::size_t i = 0; i < length * heads.size; ++i) {
        const std::size_t key = i / heads.size;
        exact[at + (i % heads.size)] += static_cast<float>(
            weights[key] / total * qkv[(((key * 3) + 2) * width) + first + (i % heads.size)]);
      }
    }
    Values output(exact.size());
    const kernels::PackedWeights packed(cpu_, keys.source());
    const kernels::RelativeKeys relative{&packed, kLongest, biases.data(), &biases[width]};
    relative_attention(cpu_, qkv.data(), length, heads, relative, output.data());
    EXPECT_LT(relative_error(output, exact), 0.04) << length;
    Values alone(exact.size());
    kernels::Cpu single(GetParam(), 1);
    relative_attention(single, qkv.data(), length, heads, relative, alone.data());
    EXPECT_TRUE(alone == output) << length;
  }
}

TEST_P(Kernels, AGatedConvolutionIsThatOfTheGatedValues) {
  constexpr std::size_t kChannels = 149;
  constexpr std::size_t kSteps = 100;
  const Values input = noise(2 * kChannels * kSteps, 1);
  const Values weights = noise(kChannels * 9, 2);
  const Values bias = noise(kChannels, 3);
  Values exact(kChannels * kSteps);
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const std::size_t c = i % kChannels;
    exact[i] = bias[c];
    for (std::size_t tap = 0; tap < 9; ++tap) {
      const std::size_t t = (i / kChannels) + tap - 4;
      if (t >= kSteps) continue;
      const float* value = &input[(2 * t * kChannels) + c];
      exact[i] += weights[(tap * kChannels) + c] * value[0] / (1 + std::exp(-value[kChannels]));
    }
  }
  Values output(exact.size());
  kernels::depthwise(cpu_, {input.data(),
                            2 * kChannels,
                            {kSteps, 9, 1},
                            {1, 1, 1},
                            kChannels,
                            weights.data(),
                            bias.data(),
                            Activation::none,
                            output.data(),
                            true});
  EXPECT_LT(relative_error(output, exact), 1e-5);
}

float exact_depthwise(const kernels::DepthwiseCall& call, std::size_t row, std::size_t column,
                      std::size_t channel) {
  float sum = call.bias[channel];
  for (std::size_t tap = 0; tap < call.rows.taps * call.columns.taps; ++tap) {
    const std::size_t y =
        (row * call.rows.stride) + (tap / call.columns.taps) - call.rows.padding();
    const std::size_t x =
        (column * call.columns.stride) + (tap % call.columns.taps) - call.columns.padding();
    if (y >= call.rows.inputs || x >= call.columns.inputs) continue;  // Negatives wrap.
    const float* in = call.input + (((y * call.columns.inputs) + x) * call.input_stride) + channel;
    const float gate = call.is_gated ? 1 / (1 + std::exp(-in[call.channels])) : 1;
    sum += call.weights[(tap * call.channels) + channel] * *in * gate;
  }
  return std::max(sum, 0.0F);
}

TEST_P(Kernels, ADepthwiseConvolutionPadsGatesAndStridesAcrossStripsAndTasks) {
  for (kernels::DepthwiseCall call : std::initializer_list<kernels::DepthwiseCall>{
           {.rows = {3, 3, 2}, .columns = {4, 3, 2}, .channels = 19},
           {.rows = {21, 3, 2}, .columns = {64, 3, 2}, .channels = 128},
           {.rows = {1, 11, 1}, .channels = 200},
           {.rows = {530, 9, 1}, .channels = 147, .is_gated = true}}) {
    call.input_stride = (call.is_gated ? 2 : 1) * call.channels;
    const Values input = noise(call.rows.inputs * call.columns.inputs * call.input_stride, 1);
    const Values weights = noise(call.channels * call.rows.taps * call.columns.taps, 2);
    const Values bias = noise(call.channels, 3);
    const std::size_t columns = call.columns.outputs();
    Values output(call.rows.outputs() * columns * call.channels);
    call.input = input.data();
    call.weights = weights.data();
    call.bias = bias.data();
    call.activation = Activation::relu;
    call.output = output.data();
    kernels::depthwise(cpu_, call);
    Values exact(output.size());
    for (std::size_t i = 0; i < exact.size(); ++i) {
      const std::size_t place = i / call.channels;
      exact[i] = exact_depthwise(call, place / columns, place % columns, i % call.channels);
    }
    EXPECT_LT(relative_error(output, exact), 1e-6) << call.channels;
  }
}

TEST_P(Kernels, TheQuantizedCacheAttendsAsItGrows) {
  for (const kernels::Heads heads : {kernels::Heads{3, 64}, {2, 21}, {1, 80}}) {
    const std::size_t width = heads.width();
    const Values qkv = noise(std::size_t{130} * 3 * width, 1);
    kernels::QuantizedCache cache(heads, 130);
    std::size_t length = 0;
    for (const std::size_t count : {1, 1, 62, 1, 65}) {
      store(cpu_, cache, length, qkv.data() + (length * 3 * width) + width, 3 * width, count);
      length += count;
      Values output(width);
      attend(cpu_, std::array{kernels::CacheView{&cache, length}}, qkv.data(), 0, output.data());
      EXPECT_LT(relative_error(output, exact_attention(qkv, length, heads, 1)), 0.02) << length;
    }
  }
}

TEST_P(Kernels, RepeatedKeysCountAsTheirCopiesWould) {
  constexpr std::size_t kLength = 150;
  constexpr std::size_t kRow = 192;
  const kernels::Heads heads{1, 64};
  const kernels::RepeatedKeys repeated{100, 146, 8};
  const Values qkv = noise(kLength * kRow, 1);
  Values copies = qkv;
  for (int copy = 1; copy < 8; ++copy) {
    copies.insert(copies.end(), &qkv[repeated.begin * kRow], &qkv[repeated.end * kRow]);
  }
  Values output(kLength * 64);
  self_attention(cpu_, qkv.data(), kLength, heads, output.data(), repeated);
  const std::size_t all = copies.size() / kRow;
  EXPECT_LT(relative_error(output, exact_attention(copies, all, heads, kLength)), 0.04);

  kernels::QuantizedCache cache(heads, kLength);
  store(cpu_, cache, 0, qkv.data() + 64, kRow, kLength);
  output.resize(64);
  attend(cpu_, std::array{kernels::CacheView{&cache, kLength, repeated}}, qkv.data(), 0,
         output.data());
  EXPECT_LT(relative_error(output, exact_attention(copies, all, heads, 1)), 0.02);
}

TEST_P(Kernels, EqualWeightsOnALongCacheDoNotOverflow) {
  constexpr std::size_t kLength = 1500;
  const Values ones(kLength * 128, 1);
  kernels::QuantizedCache cache({1, 64}, kLength);
  store(cpu_, cache, 0, ones.data(), 128, kLength);
  Values output(64);
  attend(cpu_, std::array{kernels::CacheView{&cache, kLength}}, ones.data(), 0, output.data());
  EXPECT_THAT(output, testing::Each(testing::FloatNear(1, 1e-3)));
  Values scores(7 * kLength);
  attention_scores(cpu_, {&cache, kLength}, 0, ones.data(), 7, scores.data());
  EXPECT_THAT(scores, testing::Each(testing::FloatNear(8, 1e-3)));
}

TEST_P(Kernels, QueriesThatShareACacheOrACopyOfItGetTheSameBits) {
  const kernels::Heads heads{2, 80};
  const std::size_t width = heads.width();
  const Values qkv = noise(std::size_t{200} * 3 * width, 1);
  kernels::QuantizedCache cache(heads, 200);
  kernels::QuantizedCache copy(heads, 200);
  store(cpu_, cache, 0, qkv.data() + width, 3 * width, 200);
  store(cpu_, copy, 0, qkv.data() + width, 3 * width, 70);
  store(cpu_, copy, 70, qkv.data(), 3 * width, 100);
  copy.copy(cache, 70, 150);
  for (const std::size_t rows : {2, 3, 4, 11}) {
    Values together(rows * width);
    Values alone(rows * width);
    attend(cpu_, std::vector(rows, kernels::CacheView{&cache, 150}), qkv.data(), 3 * width,
           together.data());
    for (std::size_t row = 0; row < rows; ++row) {
      attend(cpu_, std::array{kernels::CacheView{&copy, 150}}, &qkv[row * 3 * width], 0,
             &alone[row * width]);
    }
    EXPECT_TRUE(together == alone) << rows;
  }
}

TEST_P(Kernels, TheFoldedSpectrumIsTheFourierTransformsMagnitude) {
  using kernels::Spectrum;
  const Values samples = noise(Spectrum::kTaps + 3, 1);
  const std::array starts{samples.data(), samples.data() + 3};
  Values exact;
  for (const float* start : starts) {
    for (std::size_t bin = 0; bin < Spectrum::kBins; ++bin) {
      std::complex<double> sum;
      for (std::size_t t = 0; t < Spectrum::kTaps; ++t) {
        const double angle = 2 * std::numbers::pi * static_cast<double>(t) / Spectrum::kTaps;
        sum += start[t] * (1 - std::cos(angle)) * std::polar(0.5, angle * static_cast<double>(bin));
      }
      exact.push_back(static_cast<float>(std::abs(sum)));
    }
  }
  Values magnitudes(exact.size());
  Spectrum()(cpu_, starts, magnitudes.data());
  EXPECT_LT(relative_error(magnitudes, exact), 1e-5);
}

TEST_P(Kernels, AnLstmCellIsExactAlsoWhereItsGatesSaturate) {
  constexpr std::size_t kUnits = 128;
  Values gates = noise(4 * kUnits, 1, 3);
  for (std::size_t i = 0; i < gates.size(); i += 7) gates[i] *= 100;
  Values cell = noise(kUnits, 2);
  Values exact_cell(kUnits);
  Values exact_hidden(kUnits);
  for (std::size_t i = 0; i < kUnits; ++i) {
    const auto gate = [&](std::size_t k) { return 1 / (1 + std::exp(-gates[(k * kUnits) + i])); };
    exact_cell[i] = (gate(1) * cell[i]) + (gate(0) * std::tanh(gates[(2 * kUnits) + i]));
    exact_hidden[i] = gate(3) * std::tanh(exact_cell[i]);
  }
  Values hidden(kUnits);
  kernels::lstm_cell(cpu_.isa(), gates.data(), kUnits, cell.data(), hidden.data());
  EXPECT_LT(relative_error(cell, exact_cell), 1e-5);
  EXPECT_LT(relative_error(hidden, exact_hidden), 1e-5);
}

TEST_P(Kernels, PeaksComeHighestAndEarliestFirst) {
  constexpr float kRuledOut = -std::numeric_limits<float>::infinity();
  Values logits(37, -1000);
  logits[0] = kRuledOut;
  logits[34] = logits[36] = -500;
  logits[9] = -600;
  const auto peaks = kernels::top_k(GetParam(), logits, 4);
  EXPECT_THAT(peaks.indices, testing::ElementsAre(34, 36, 9, 1));
  EXPECT_NEAR(peaks.log_sum_exp, -500 + std::numbers::ln2, 1e-4);
  EXPECT_THAT(kernels::top_k(GetParam(), Values(5, kRuledOut), 2),
              testing::FieldsAre(testing::IsEmpty(), kRuledOut));
}

#if defined(__aarch64__)
constexpr std::array kIsas{Isa::portable, Isa::neon_dot, Isa::neon_i8mm};
#else
constexpr std::array kIsas{Isa::portable, Isa::avx2,        Isa::avx_vnni,
                           Isa::avx512,   Isa::avx512_vnni, Isa::amx};
#endif
INSTANTIATE_TEST_SUITE_P(On, Kernels, testing::ValuesIn(kIsas),
                         [](const auto& test) { return std::string(to_string(test.param)); });

TEST(Layouts, InstructionSetsThatShareOnePackTheSameBytes) {
  const Values values = noise(std::size_t{70} * 300, 1);
  const kernels::WeightSource source{70, 300, [&](std::size_t first, std::size_t rows, float* out) {
                                       std::copy_n(&values[first * 300], rows * 300, out);
                                     }};
  std::map<std::pair<Isa, kernels::Bits>, std::vector<std::uint8_t>> first_seen;
  for (const Isa isa : kernels::available_isas()) {
    kernels::Cpu cpu(isa, 2);
    for (const auto bits : {kernels::Bits::four, kernels::Bits::eight}) {
      const kernels::PackedWeights packed(cpu, source, bits);
      const std::vector bytes(packed.data.get(), packed.data.get() + packed.bytes());
      const auto known = first_seen.try_emplace({kernels::layout_of(isa), bits}, bytes).first;
      EXPECT_TRUE(bytes == known->second) << to_string(isa);
    }
  }
  if (first_seen.size() == 2 * kernels::available_isas().size()) {
    GTEST_SKIP() << "no two instruction sets of this processor share a layout";
  }
}

class Amx : public testing::Test {
 protected:
  void SetUp() override {
    if (kernels::available_isas().back() != Isa::amx) GTEST_SKIP() << "this processor lacks amx";
  }

  // Each has fresh scratch memory, so that a sanitizer sees a read past its end.
  template <class Work>
  static bool gives_the_bits_of_vnni(const Work& work) {
    kernels::Cpu amx(Isa::amx, 2);
    kernels::Cpu vnni(Isa::avx512_vnni, 2);
    return work(amx) == work(vnni);
  }
};

TEST_F(Amx, ProductsGiveTheBitsOfVnni) {
  for (const std::size_t rows : {15, 16, 17, 32, 33, 49, 801}) {
    const Product product{rows, 300, 131};
    EXPECT_TRUE(gives_the_bits_of_vnni([&](kernels::Cpu& cpu) {
      return std::pair(product.in_int8(cpu, {.activation = Activation::gelu}),
                       product.in_int4(cpu));
    })) << rows;
  }
}

TEST_F(Amx, AttentionGivesTheBitsOfVnni) {
  constexpr std::size_t kLongest = 263;
  for (const std::size_t length : {1, 17, 64, 65, 129, 263}) {
    for (const std::size_t size : {20, 64, 80, 256}) {
      const kernels::Heads heads{2, size};
      const Values qkv = noise(length * 3 * heads.width(), 1);
      const Values biases = noise(heads.width(), 2);
      const Product keys{1, size, heads.count * kernels::RelativeKeys::per_head(kLongest)};
      EXPECT_TRUE(gives_the_bits_of_vnni([&](kernels::Cpu& cpu) {
        Values both(2 * length * heads.width());
        const kernels::PackedWeights distances(cpu, keys.source());
        // The first leaves its bytes in the scratch memory, which must not affect the second.
        relative_attention(cpu, qkv.data(), length, heads,
                           {&distances, kLongest, biases.data(), biases.data()}, both.data());
        self_attention(cpu, qkv.data(), length, heads, &both[both.size() / 2]);
        return both;
      })) << length
          << " by " << size;
    }
  }
}

TEST(InstructionSet, CanBeForcedButNotInvented) {
  for (const Isa isa : kernels::available_isas()) {
    const Variable forced("PINNA_ISA", std::string(to_string(isa)));
    EXPECT_EQ(kernels::chosen_isa(), isa);
  }
  const Variable unknown("PINNA_ISA", "avx9");
  EXPECT_THAT(kernels::chosen_isa, fails_with(ErrorCode::invalid_argument, "avx9", "portable"));
}

TEST(ThreadPool, RunsEachTaskOnceAndPassesAnException) {
  kernels::ThreadPool pool(4);
  std::vector<int> counts(7);
  for (int round = 0; round < 2000; ++round) {
    pool.run(counts.size(), [&](std::size_t task, std::size_t) { ++counts[task]; });
  }
  EXPECT_THAT(counts, testing::Each(2000));
  EXPECT_THROW(pool.run(9, [](std::size_t, std::size_t) { throw std::bad_alloc(); }),
               std::bad_alloc);
  EXPECT_NO_THROW(pool.run(9, [](std::size_t, std::size_t) {}));
}

}  // namespace
}  // namespace pinna::test

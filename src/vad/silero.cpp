#include "vad/silero.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "kernels/linear.hpp"
#include "vad/embedded_weights.hpp"

namespace pinna::vad {
namespace {

constexpr std::size_t kFourierTaps = 256;
constexpr std::size_t kFourierHop = kFourierTaps / 2;
constexpr std::size_t kBins = (kFourierTaps / 2) + 1;
constexpr std::size_t kSteps = 4;  // Spectra for each frame.
constexpr std::size_t kTaps = 3;

class Dense {
 public:
  Dense(const std::string& weight, std::size_t outputs, const std::string& bias = {})
      : weights_(packed(embedded_tensor(weight), outputs)),
        bias_(bias.empty() ? std::vector<float>(outputs) : embedded_tensor(bias)) {}

  [[nodiscard]] std::size_t inputs() const { return weights_.inputs; }

  std::vector<float> operator()(kernels::Cpu& cpu, std::span<const float> rows) const {
    const std::size_t count = rows.size() / inputs();
    std::vector<float> output(count * weights_.outputs);
    kernels::linear(cpu, weights_,
                    {.input = rows.data(),
                     .rows = count,
                     .input_stride = inputs(),
                     .output = output.data(),
                     .output_stride = weights_.outputs,
                     .bias = bias_.data()});
    return output;
  }

 private:
  static kernels::WeightSource packed(std::vector<float> matrix, std::size_t outputs) {
    const std::size_t inputs = matrix.size() / outputs;
    return {outputs, inputs,
            [values = std::move(matrix), inputs](std::size_t first, std::size_t rows, float* out) {
              std::copy_n(&values[first * inputs], rows * inputs, out);
            }};
  }

  kernels::FloatWeights weights_;
  std::vector<float> bias_;
};

// Over the steps of each frame alone, padded with zeros, and followed by a ReLU.
struct Convolution {
  Dense layer;
  std::size_t steps;
  std::size_t stride;

  std::vector<float> operator()(kernels::Cpu& cpu, std::span<const float> input) const {
    const std::size_t channels = layer.inputs() / kTaps;
    std::vector<float> rows(input.size() / stride * kTaps);
    float* row = rows.data();
    for (std::size_t centre = 0; centre < input.size() / channels; centre += stride) {
      const std::size_t first_tap = centre % steps == 0 ? 1 : 0;
      const std::size_t end_tap = centre % steps == steps - 1 ? kTaps - 1 : kTaps;
      for (std::size_t tap = first_tap; tap < end_tap; ++tap) {
        const float* step = &input[(centre + tap - 1) * channels];
        for (std::size_t c = 0; c < channels; ++c) row[(c * kTaps) + tap] = step[c];
      }
      row += layer.inputs();
    }
    std::vector<float> output = layer(cpu, rows);
    for (float& value : output) value = std::max(value, 0.0F);
    return output;
  }
};

struct Network {
  Dense fourier{"stft_conv.weight", 2 * kBins};
  std::array<Convolution, 4> convolutions{{{{"conv1.weight", 128, "conv1.bias"}, kSteps, 1},
                                           {{"conv2.weight", 64, "conv2.bias"}, kSteps, 2},
                                           {{"conv3.weight", 64, "conv3.bias"}, 2, 2},
                                           {{"conv4.weight", 128, "conv4.bias"}, 1, 1}}};
  Dense input_gates{"lstm_cell.weight_ih", 512, "lstm_cell.bias_ih"};
  Dense hidden_gates{"lstm_cell.weight_hh", 512, "lstm_cell.bias_hh"};
  std::vector<float> output = embedded_tensor("final_conv.weight");
  float output_bias = embedded_tensor("final_conv.bias").front();
};

const Network& network() {
  static const Network shared;
  return shared;
}

float sigmoid(float x) {
  return 1 / (1 + std::exp(-x));
}

// Several times as fast as std::tanh.
float squash(float x) {
  return (2 * sigmoid(2 * x)) - 1;
}

}  // namespace

std::vector<float> Silero::operator()(std::span<const float> samples) {
  std::vector<float> features = spectra(samples);
  for (const Convolution& layer : network().convolutions) features = layer(cpu_, features);
  std::vector<float> gates = network().input_gates(cpu_, features);
  std::vector<float> probabilities(samples.size() / kFrameSamples);
  for (std::size_t frame = 0; frame < probabilities.size(); ++frame) {
    probabilities[frame] = recur(std::span(gates).subspan(frame * 4 * kState, 4 * kState));
  }
  return probabilities;
}

// Each frame is heard after the end of the one before, and is mirrored at its own end.
std::vector<float> Silero::spectra(std::span<const float> samples) {
  std::vector<float> rows;
  rows.reserve(samples.size() / kFrameSamples * kSteps * kFourierTaps);
  std::array<float, kFrameSamples + (2 * kContext)> padded{};
  for (; !samples.empty(); samples = samples.subspan(kFrameSamples)) {
    const auto frame = samples.first(kFrameSamples);
    auto* const end = std::ranges::copy(frame, std::ranges::copy(context_, padded.data()).out).out;
    std::copy_n(frame.rbegin() + 1, kContext, end);
    std::ranges::copy(frame.last(kContext), context_.begin());
    for (std::size_t step = 0; step < kSteps; ++step) {
      const float* first = &padded[step * kFourierHop];
      rows.insert(rows.end(), first, first + kFourierTaps);
    }
  }
  const std::vector<float> parts = network().fourier(cpu_, rows);
  std::vector<float> magnitudes(parts.size() / 2);
  for (std::size_t row = 0; row < magnitudes.size() / kBins; ++row) {
    const float* real = &parts[2 * row * kBins];
    const float* imaginary = real + kBins;
    for (std::size_t bin = 0; bin < kBins; ++bin) {
      magnitudes[(row * kBins) + bin] =
          std::sqrt((real[bin] * real[bin]) + (imaginary[bin] * imaginary[bin]));
    }
  }
  return magnitudes;
}

// One step of the LSTM, whose gates are in the order input, forget, cell, output.
float Silero::recur(std::span<float> gates) {
  std::ranges::transform(gates, network().hidden_gates(cpu_, hidden_), gates.begin(), std::plus());
  float logit = network().output_bias;
  for (std::size_t i = 0; i < kState; ++i) {
    cell_[i] = (sigmoid(gates[kState + i]) * cell_[i]) +
               (sigmoid(gates[i]) * squash(gates[(2 * kState) + i]));
    hidden_[i] = sigmoid(gates[(3 * kState) + i]) * squash(cell_[i]);
    logit += std::max(hidden_[i], 0.0F) * network().output[i];
  }
  return sigmoid(logit);
}

}  // namespace pinna::vad

#include "vad/silero.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/lanes.hpp"
#include "kernels/linear_short.hpp"
#include "kernels/lstm.hpp"
#include "kernels/spectrum.hpp"
#include "vad/embedded_weights.hpp"

namespace pinna::vad {
namespace {

using kernels::FastWeights;
using kernels::FloatWeights;
using kernels::Spectrum;

constexpr std::size_t kSteps = 4;  // Spectra for each frame.
constexpr std::size_t kGates = 512;

// Written so that compilers vectorise it.
float relu(float value) {
  return (value + std::abs(value)) / 2;
}

// Packs taps [first, end) of a convolution stored as [output, channel, tap] into a matrix.
template <class Weights>
Weights packed(const std::vector<float>& stored, std::size_t outputs, std::size_t taps = 1,
               std::size_t first = 0, std::size_t end = 1) {
  const std::size_t channels = stored.size() / outputs / taps;
  return Weights(
      {outputs, (end - first) * channels, [&](std::size_t row, std::size_t rows, float* out) {
         for (; rows > 0; --rows, ++row) {
           for (std::size_t tap = first; tap < end; ++tap) {
             for (std::size_t c = 0; c < channels; ++c) {
               *out++ = stored[(((row * channels) + c) * taps) + tap];
             }
           }
         }
       }});
}

// A three-tap convolution and ReLU over the steps within each frame. Each output step is one matrix
// product over all the frames, and skips the taps that would read padding.
class Convolution {
 public:
  Convolution(const std::string& name, std::size_t steps, std::size_t stride)
      : bias_(embedded_tensor(name + ".bias")), steps_(steps) {
    const std::vector<float> stored = embedded_tensor(name + ".weight");
    channels_ = stored.size() / bias_.size() / 3;
    for (std::size_t centre = 0; centre < steps; centre += stride) {
      const Taps taps{centre == 0 ? 1 : 0, centre + 1 == steps ? 2 : 3};
      const auto weights = weights_
                               .try_emplace(taps, packed<FloatWeights>(stored, bias_.size(), 3,
                                                                       taps.first, taps.second))
                               .first;
      outputs_.emplace_back(centre + taps.first - 1, &weights->second);
    }
  }

  // The input and output are [frame, step, channel].
  kernels::Buffer<float> operator()(kernels::Cpu& cpu, const kernels::Buffer<float>& input,
                                    std::size_t frames) const {
    kernels::Buffer<float> output(frames * outputs_.size() * bias_.size());
    for (float* next = output.data(); const auto& [first_step, weights] : outputs_) {
      kernels::linear(cpu, *weights,
                      {.input = input.data() + (first_step * channels_),
                       .rows = frames,
                       .input_stride = steps_ * channels_,
                       .output = next,
                       .output_stride = outputs_.size() * bias_.size(),
                       .bias = bias_.data(),
                       .activation = kernels::Activation::relu});
      next += bias_.size();
    }
    return output;
  }

 private:
  using Taps = std::pair<std::size_t, std::size_t>;

  std::vector<float> bias_;
  std::size_t steps_;
  std::size_t channels_ = 0;
  std::map<Taps, FloatWeights> weights_;
  std::vector<std::pair<std::size_t, const FloatWeights*>> outputs_;
};

// The first convolution and its ReLU, by Winograd's F(4, 3): a frame's four steps take six products
// where they would take ten.
class FirstConvolution {
 public:
  FirstConvolution() {
    constexpr std::array<std::array<float, 3>, kPoints> kMixes{
        {{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4}, {1, 2, 4}, {1, -2, 4}, {0, 0, 24}}};
    const std::vector<float> taps = embedded_tensor("conv1.weight");
    for (const auto& mix : kMixes) {
      std::vector<float> mixed(kOutputs * kBins);
      for (std::size_t i = 0; i < mixed.size(); ++i) {
        mixed[i] = std::inner_product(mix.begin(), mix.end(), &taps[3 * i], 0.0F) / 24;
      }
      weights_.push_back(packed<FloatWeights>(mixed, kOutputs));
    }
  }

  // The input and output are [frame, step, channel].
  kernels::Buffer<float> operator()(kernels::Cpu& cpu, const kernels::Buffer<float>& input,
                                    std::size_t frames) const {
    kernels::Buffer<float> points(frames * kPoints * kBins);
    for (std::size_t frame = 0; frame < frames; ++frame) {
      to_points(input.data() + (frame * kSteps * kBins), points.data() + (frame * kPoints * kBins));
    }
    kernels::Buffer<float> products(frames * kPoints * kOutputs);
    for (std::size_t point = 0; point < kPoints; ++point) {
      kernels::linear(cpu, weights_[point],
                      {.input = points.data() + (point * kBins),
                       .rows = frames,
                       .input_stride = kPoints * kBins,
                       .output = products.data() + (point * kOutputs),
                       .output_stride = kPoints * kOutputs,
                       .bias = point == 1 ? bias_.data() : nullptr});  // Each step adds this one.
    }
    kernels::Buffer<float> output(frames * kSteps * kOutputs);
    for (std::size_t frame = 0; frame < frames; ++frame) {
      to_steps(products.data() + (frame * kPoints * kOutputs),
               output.data() + (frame * kSteps * kOutputs));
    }
    return output;
  }

 private:
  static constexpr std::size_t kPoints = 6;
  static constexpr std::size_t kBins = Spectrum::kBins;
  static constexpr std::size_t kOutputs = 128;

  static void to_points(const float* __restrict steps, float* __restrict points) {
    for (std::size_t i = 0; i < kBins; ++i) {
      const auto step = [&](std::size_t which) { return steps[(which * kBins) + i]; };
      const float odd = step(3) - (4 * step(1));
      const float even = step(2) - (4 * step(0));
      const float odd_at_two = step(3) - step(1);
      const float even_at_two = 2 * (step(2) - step(0));
      const std::array all{odd - step(1),
                           odd + even,
                           odd - even,
                           odd_at_two + even_at_two,
                           odd_at_two - even_at_two,
                           -even - (4 * step(2))};
      for (std::size_t point = 0; point < kPoints; ++point)
        points[(point * kBins) + i] = all[point];
    }
  }

  static void to_steps(const float* __restrict points, float* __restrict steps) {
    for (std::size_t i = 0; i < kOutputs; ++i) {
      const auto point = [&](std::size_t which) { return points[(which * kOutputs) + i]; };
      const float even = point(1) + point(2);
      const float odd = point(1) - point(2);
      const float even_at_two = point(3) + point(4);
      const float odd_at_two = point(3) - point(4);
      const std::array all{point(0) + even + even_at_two, odd + (2 * odd_at_two),
                           even + (4 * even_at_two), odd + (8 * odd_at_two) + point(5)};
      for (std::size_t step = 0; step < kSteps; ++step)
        steps[(step * kOutputs) + i] = relu(all[step]);
    }
  }

  std::vector<float> bias_ = embedded_tensor("conv1.bias");
  std::vector<FloatWeights> weights_;
};

// The convolutions would magnify the rounding of 16 bits ten times as much as the gates do.
struct Network {
  Spectrum spectrum;
  FirstConvolution first;
  std::array<Convolution, 3> middle{{{"conv2", kSteps, 2}, {"conv3", 2, 2}, {"conv4", 1, 1}}};
  FastWeights input_gates = packed<FastWeights>(embedded_tensor("lstm_cell.weight_ih"), kGates);
  FastWeights hidden_gates = packed<FastWeights>(embedded_tensor("lstm_cell.weight_hh"), kGates);
  std::vector<float> gate_bias = embedded_tensor("lstm_cell.bias_ih");
  std::vector<float> output = embedded_tensor("final_conv.weight");
  float output_bias = embedded_tensor("final_conv.bias").front();

  Network() {
    std::ranges::transform(gate_bias, embedded_tensor("lstm_cell.bias_hh"), gate_bias.begin(),
                           std::plus());
  }
};

const Network& network() {
  static const auto* const shared = new Network;  // Leaked: may still be in use at exit.
  return *shared;
}

// A frame's last STFT window extends past its end, which is padded by reflection.
kernels::Buffer<float> spectra(kernels::Cpu& cpu, std::span<const float> samples,
                               std::size_t frames) {
  constexpr std::size_t kHop = Spectrum::kTaps / 2;
  constexpr std::size_t kUnmirrored = Spectrum::kTaps - kContextSamples;
  kernels::Buffer<float> ends(frames * Spectrum::kTaps);
  std::vector<const float*> starts;
  for (std::size_t frame = 0; frame < frames; ++frame) {
    const auto with_context =
        samples.subspan(frame * kFrameSamples, kContextSamples + kFrameSamples);
    float* end = ends.data() + (frame * Spectrum::kTaps);
    std::copy_n(with_context.rbegin() + 1, kContextSamples,
                std::ranges::copy(with_context.last(kUnmirrored), end).out);
    starts.insert(starts.end(),
                  {with_context.data(), &with_context[kHop], &with_context[2 * kHop], end});
  }
  kernels::Buffer<float> magnitudes(starts.size() * Spectrum::kBins);
  network().spectrum(cpu, starts, magnitudes.data());
  return magnitudes;
}

}  // namespace

// The features are the input's contribution to the LSTM gates, without the recurrent term.
std::vector<float> silero_features(kernels::Isa isa, std::span<const float> samples) {
  kernels::Cpu cpu(isa, 1);
  const std::size_t frames = samples.size() / kFrameSamples;
  kernels::Buffer<float> values = network().first(cpu, spectra(cpu, samples, frames), frames);
  for (const auto& layer : network().middle) values = layer(cpu, values, frames);
  std::vector<float> gates(frames * kGates);
  kernels::linear(cpu, network().input_gates,
                  {.input = values.data(),
                   .rows = frames,
                   .input_stride = network().input_gates.inputs,
                   .output = gates.data(),
                   .output_stride = kGates,
                   .bias = network().gate_bias.data()});
  return gates;
}

std::vector<std::vector<float>> Silero::operator()(std::span<const float> features,
                                                   std::span<State> states) {
  const std::size_t frames = features.size() / kGates;
  const Network& weights = network();
  std::vector probabilities(states.size(), std::vector<float>(frames));
  kernels::Buffer<float> gates(states.size() * kGates);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    kernels::linear(cpu_, weights.hidden_gates,
                    {.input = states.front().hidden.data(),
                     .rows = states.size(),
                     .input_stride = sizeof(State) / sizeof(float),
                     .output = gates.data(),
                     .output_stride = kGates,
                     .bias = &features[frame * kGates]});
    for (std::size_t i = 0; i < states.size(); ++i) {
      State& state = states[i];
      kernels::lstm_cell(cpu_.isa(), gates.data() + (i * kGates), kWidth, state.cell.data(),
                         state.hidden.data());
      const float logit = weights.output_bias + sum_in_lanes(kWidth, [&](std::size_t unit) {
                            return relu(state.hidden[unit]) * weights.output[unit];
                          });
      probabilities[i][frame] = 1 / (1 + std::exp(-logit));
    }
  }
  return probabilities;
}

}  // namespace pinna::vad

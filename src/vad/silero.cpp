#include "vad/silero.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "kernels/lstm.hpp"
#include "kernels/spectrum.hpp"
#include "vad/embedded_weights.hpp"

namespace pinna::vad {
namespace {

using kernels::Spectrum;

constexpr std::size_t kSteps = 4;  // Spectra for each frame.
constexpr std::size_t kGates = 512;

// Packs taps [first, end) of a convolution stored as [output, channel, tap] into a matrix.
kernels::FloatWeights packed(const std::vector<float>& stored, std::size_t outputs,
                             std::size_t taps = 1, std::size_t first = 0, std::size_t end = 1) {
  const std::size_t channels = stored.size() / outputs / taps;
  return kernels::FloatWeights(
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
      const auto weights =
          weights_.try_emplace(taps, packed(stored, bias_.size(), 3, taps.first, taps.second))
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
  std::map<Taps, kernels::FloatWeights> weights_;
  std::vector<std::pair<std::size_t, const kernels::FloatWeights*>> outputs_;
};

struct Network {
  Spectrum spectrum;
  std::array<Convolution, 4> convolutions{
      {{"conv1", kSteps, 1}, {"conv2", kSteps, 2}, {"conv3", 2, 2}, {"conv4", 1, 1}}};
  kernels::FloatWeights input_gates = packed(embedded_tensor("lstm_cell.weight_ih"), kGates);
  std::vector<float> input_bias = embedded_tensor("lstm_cell.bias_ih");
  kernels::FloatWeights hidden_gates = packed(embedded_tensor("lstm_cell.weight_hh"), kGates);
  std::vector<float> hidden_bias = embedded_tensor("lstm_cell.bias_hh");
  kernels::FloatWeights output = packed(embedded_tensor("final_conv.weight"), 1);
  std::vector<float> output_bias = embedded_tensor("final_conv.bias");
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
  kernels::Buffer<float> values = spectra(cpu, samples, frames);
  for (const Convolution& layer : network().convolutions) values = layer(cpu, values, frames);
  std::vector<float> gates(frames * kGates);
  kernels::linear(cpu, network().input_gates,
                  {.input = values.data(),
                   .rows = frames,
                   .input_stride = network().input_gates.inputs,
                   .output = gates.data(),
                   .output_stride = kGates,
                   .bias = network().input_bias.data()});
  return gates;
}

std::vector<std::vector<float>> Silero::operator()(std::span<const float> features,
                                                   std::span<State> states) {
  const std::size_t frames = features.size() / kGates;
  kernels::Buffer<float> outputs(states.size() * frames * kWidth);
  kernels::Buffer<float> gates(states.size() * kGates);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    kernels::linear(cpu_, network().hidden_gates,
                    {.input = states.front().hidden.data(),
                     .rows = states.size(),
                     .input_stride = sizeof(State) / sizeof(float),
                     .output = gates.data(),
                     .output_stride = kGates,
                     .bias = network().hidden_bias.data()});
    for (std::size_t i = 0; auto& [hidden, cell] : states) {
      const std::span own(gates.data() + (i * kGates), kGates);
      std::ranges::transform(own, features.subspan(frame * kGates), own.begin(), std::plus());
      kernels::lstm_cell(cpu_.isa(), own.data(), kWidth, cell.data(), hidden.data());
      std::ranges::transform(hidden, outputs.data() + (((i++ * frames) + frame) * kWidth),
                             [](float value) { return std::max(value, 0.0F); });
    }
  }
  std::vector probabilities(states.size(), std::vector<float>(frames));
  for (std::size_t i = 0; i < states.size(); ++i) {
    kernels::linear(cpu_, network().output,
                    {.input = outputs.data() + (i * frames * kWidth),
                     .rows = frames,
                     .input_stride = kWidth,
                     .output = probabilities[i].data(),
                     .output_stride = 1,
                     .bias = network().output_bias.data()});
    for (float& logit : probabilities[i]) logit = 1 / (1 + std::exp(-logit));
  }
  return probabilities;
}

}  // namespace pinna::vad

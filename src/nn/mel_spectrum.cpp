#include "nn/mel_spectrum.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace pinna::nn {
namespace {

constexpr double kTopHertz = 8000;
constexpr auto kTaps = MelSpectrum::kTaps;

using Frame = std::array<double, kTaps>;

Frame window_of(MelSpectrum::Window kind) {
  const double period = kind == MelSpectrum::Window::periodic_hann ? kTaps : kTaps - 1;
  const double mean = kind == MelSpectrum::Window::hamming ? 0.54 : 0.5;
  Frame window{};
  for (std::size_t i = 0; i < window.size(); ++i) {
    window[i] =
        mean - ((1 - mean) * std::cos(2 * std::numbers::pi * static_cast<double>(i) / period));
    if (kind == MelSpectrum::Window::povey) window[i] = std::pow(window[i], 0.85);
  }
  return window;
}

// DC removal and pre-emphasis are linear, so they are folded into each row of the Fourier basis.
void fold_in_preemphasis(Frame& row) {
  constexpr double kEmphasis = 0.97;
  row.front() *= 1 - kEmphasis;
  for (std::size_t i = 0; i + 1 < row.size(); ++i) row[i] -= kEmphasis * row[i + 1];
  const double mean = std::reduce(row.begin(), row.end()) / kTaps;
  for (double& value : row) value -= mean;
}

// The real parts, then the imaginary ones.
Matrix fourier_basis(const MelSpectrum::Shape& shape) {
  const std::int64_t length = shape.transform;
  const Frame window = window_of(shape.window);
  std::vector<double> cosines(length);
  for (std::int64_t i = 0; i < length; ++i) {
    cosines[i] =
        std::cos(2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(length));
  }
  std::vector<float> basis;
  for (const std::int64_t phase : {std::int64_t{0}, length / 4}) {
    for (std::int64_t bin = 0; bin <= length / 2; ++bin) {
      Frame row = window;
      for (std::int64_t tap = 0; tap < kTaps; ++tap) {
        row[tap] *= cosines[((bin * tap) + phase) % length];
      }
      if (shape.is_kaldi_preprocessed) fold_in_preemphasis(row);
      basis.insert(basis.end(), row.begin(), row.end());
    }
  }
  return host_matrix(std::move(basis), length + 2);
}

double triangle(double low, double centre, double high, double at) {
  return std::max(0.0, std::min((at - low) / (centre - low), (high - at) / (high - centre)));
}

// `place` runs from 0 to 1 over the bands, in steps of `step`. The scale is linear up to 1 kHz.
double slaney_weight(double place, double step, double hertz) {
  const double log_step = std::log(6.4) / 27;
  const auto corner = [&](double at) {
    const double mel = at * (15 + (std::log(kTopHertz / 1000) / log_step));
    return mel < 15 ? mel * 1000 / 15 : 1000 * std::exp((mel - 15) * log_step);
  };
  const double low = corner(place - step);
  const double high = corner(place + step);
  return triangle(low, corner(place), high, hertz) * 2 / (high - low);
}

double kaldi_weight(double place, double step, double hertz) {
  const auto above_lowest = [](double at) { return std::log((700 + at) / 720); };
  return triangle(place - step, place, place + step, above_lowest(hertz) / above_lowest(kTopHertz));
}

Matrix mel_filters(const MelSpectrum::Shape& shape) {
  const auto weight = shape.scale == MelSpectrum::Scale::slaney ? slaney_weight : kaldi_weight;
  const double step = 1 / static_cast<double>(shape.bands + 1);
  std::vector<float> filters;
  for (std::int64_t band = 1; band <= shape.bands; ++band) {
    for (std::int64_t bin = 0; bin <= shape.transform / 2; ++bin) {
      const double hertz =
          2 * kTopHertz * static_cast<double>(bin) / static_cast<double>(shape.transform);
      filters.push_back(static_cast<float>(weight(static_cast<double>(band) * step, step, hertz)));
    }
  }
  return host_matrix(std::move(filters), shape.bands);
}

}  // namespace

MelSpectrum::MelSpectrum(const Context& context, const Shape& shape)
    : fourier_(context, fourier_basis(shape), {}, Linear::Rounding::forbidden),
      filters_(context, mel_filters(shape), {}, Linear::Rounding::forbidden) {}

at::Tensor MelSpectrum::operator()(const Context& context, const at::Tensor& signals) const {
  const Context exact = context.in_f32();
  const at::Tensor waves = signals.unsqueeze(2);
  const at::Tensor squares = fourier_(exact, convolution_input(waves, kTaps, kHop)).square_();
  const std::int64_t bins = squares.size(2) / 2;
  return filters_(exact, squares.narrow(2, 0, bins).add_(squares.narrow(2, bins, bins)));
}

}  // namespace pinna::nn

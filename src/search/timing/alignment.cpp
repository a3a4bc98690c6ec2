#include "search/timing/alignment.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

namespace pinna::search {
namespace {

// Scales each frame to mean 0 and variance 1 over the rows.
void standardise(std::span<float> weights, std::size_t frames) {
  const std::size_t rows = weights.size() / frames;
  std::vector<float> means(frames);
  std::vector<float> spreads(frames);
  const auto for_each = [&](const auto& visit) {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t t = 0; t < frames; ++t) visit(weights[(row * frames) + t], t);
    }
  };
  const float share = 1 / static_cast<float>(rows);
  for_each([&](float weight, std::size_t t) { means[t] += weight * share; });
  for_each([&](float& weight, std::size_t t) {
    weight -= means[t];
    spreads[t] += weight * weight * share;
  });
  for (float& spread : spreads) spread = std::sqrt(spread) + 1e-20F;
  for_each([&](float& weight, std::size_t t) { weight /= spreads[t]; });
}

// Uses a sorting network, which the compiler vectorises.
float median_of_seven(const float* values) {
  std::array v{values[0], values[1], values[2], values[3], values[4], values[5], values[6]};
  const auto order = [&](int a, int b) {
    v[b] = std::max(std::exchange(v[a], std::min(v[a], v[b])), v[b]);
  };
  order(0, 5), order(0, 3), order(1, 6), order(2, 4), order(0, 1), order(3, 5), order(2, 6);
  order(2, 3), order(3, 6), order(4, 5), order(1, 4), order(1, 3), order(3, 4);
  return v[3];
}

}  // namespace

void Alignment::add(std::span<float> weights) {
  // The floor keeps squares from becoming denormal, which is slow.
  for (float& weight : weights) weight = std::max(weight, 1e-13F);
  std::ranges::transform(attention_, weights, attention_.begin(), std::plus());
  standardise(weights, frames_);
  const auto last = static_cast<std::ptrdiff_t>(frames_) - 1;
  std::vector<float> mirrored(frames_ + (2 * kMedianRadius));
  for (std::size_t row = 0; row < rows_; ++row) {
    const std::span<const float> own = weights.subspan(row * frames_, frames_);
    std::ranges::copy(own, mirrored.begin() + kMedianRadius);
    for (std::ptrdiff_t i = 1; i <= kMedianRadius; ++i) {
      mirrored[kMedianRadius - i] = own[std::min(i, last)];
      mirrored[kMedianRadius + last + i] = own[std::max<std::ptrdiff_t>(last - i, 0)];
    }
    for (std::size_t t = 0; t < frames_; ++t) {
      sum_[(row * frames_) + t] += median_of_seven(&mirrored[t]);
    }
  }
}

std::vector<std::size_t> Alignment::first_frames(std::size_t begin, std::size_t end) const {
  // Dynamic time warping: the weight of the best path to each cell, with a border.
  const std::size_t width = frames_ + 1;
  std::vector<float> best((end - begin + 1) * width, -std::numeric_limits<float>::infinity());
  best[0] = 0;
  for (std::size_t row = 1; row <= end - begin; ++row) {
    for (std::size_t t = 1; t < width; ++t) {
      const std::size_t at = (row * width) + t;
      best[at] = sum_[((begin + row - 1) * frames_) + t - 1] +
                 std::max({best[at - width - 1], best[at - width], best[at - 1]});
    }
  }
  std::vector<std::size_t> firsts(end - begin);
  for (std::size_t row = end - begin, t = frames_; row > 0 && t > 0;) {
    firsts[row - 1] = t - 1;
    const std::size_t at = (row * width) + t;
    const float diagonal = best[at - width - 1];
    if (diagonal >= best[at - width] && diagonal >= best[at - 1]) {
      --row, --t;
    } else if (best[at - width] > best[at - 1]) {
      --row;
    } else {
      --t;
    }
  }
  return firsts;
}

std::vector<std::size_t> Alignment::peaks(std::span<const std::size_t> rows) const {
  constexpr float kFloor = 1e-3F;  // No single row may pull the others far.
  std::vector<float> totals(frames_);
  std::vector<std::size_t> best_until(rows.size() * frames_);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::span<const float> weights = attention(rows[i]);
    for (std::size_t t = 0, best = 0; t < frames_; ++t) {
      totals[t] += std::log(weights[t] + kFloor);
      if (totals[t] > totals[best]) best = t;
      totals[t] = totals[best];
      best_until[(i * frames_) + t] = best;
    }
  }
  std::vector<std::size_t> frames(rows.size());
  for (std::size_t i = rows.size(), t = frames_ - 1; i-- > 0;)
    t = frames[i] = best_until[(i * frames_) + t];
  return frames;
}

}  // namespace pinna::search

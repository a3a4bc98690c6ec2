#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace pinna::search {

/// Times tokens from a decoder's cross-attention, by Whisper's method: the heads are standardised,
/// median-filtered and summed, and dynamic time warping finds the best path through the sum.
class Alignment {
 public:
  static constexpr std::ptrdiff_t kMedianRadius = 3;  ///< The median filter's radius, in frames.

  Alignment(std::size_t rows, std::size_t frames)
      : rows_(rows), frames_(frames), sum_(rows * frames), attention_(rows * frames) {}

  /// Takes sums over the heads that a device has computed as `add` would. Both are [rows, frames].
  Alignment(std::size_t frames, std::span<const float> smoothed, std::span<const float> attention)
      : rows_(smoothed.size() / frames),
        frames_(frames),
        sum_(smoothed.begin(), smoothed.end()),
        attention_(attention.begin(), attention.end()) {}

  /// Adds one head's attention weights, [rows, frames], and overwrites them.
  void add(std::span<float> weights);

  /// The frame at which the path enters each of the rows from `begin` to `end`.
  [[nodiscard]] std::vector<std::size_t> first_frames(std::size_t begin, std::size_t end) const;

  /// A frame for each of these rows, in order, such that they have the most attention together.
  [[nodiscard]] std::vector<std::size_t> peaks(std::span<const std::size_t> rows) const;

  /// A row's attention to each frame, summed over the heads.
  [[nodiscard]] std::span<const float> attention(std::size_t row) const {
    return std::span(attention_).subspan(row * frames_, frames_);
  }

 private:
  std::size_t rows_;
  std::size_t frames_;
  std::vector<float> sum_;
  std::vector<float> attention_;
};

}  // namespace pinna::search

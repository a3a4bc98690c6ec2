// Thinning: an encoder that needs a fixed number of frames pools each eight frames of the padding
// into one, and attention counts that frame eight times.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/attention.hpp"
#include "nn/padding.hpp"

namespace pinna::nn {

/// One thinned sequence: its leading frames, one row for each `kStride` frames of padding, and its
/// last frames. The two sizes determine that layout, so a stored encoding needs nothing more.
/// Stored files depend on both constants.
struct Thinning {
  static constexpr std::int64_t kStride = 8;
  static constexpr std::int64_t kLastFrames = 4;

  /// The shortest thinning of `frames` that keeps all of the first `leading`.
  static Thinning keeping(std::int64_t leading, std::int64_t frames);

  /// Whether the sizes describe a thinning that keeps all of the first `leading` frames.
  [[nodiscard]] bool keeps(std::int64_t leading) const;
  [[nodiscard]] kernels::RepeatedKeys repeated() const;
  /// The first frame that a row stands for.
  [[nodiscard]] std::int64_t frame_of(std::int64_t row) const;
  /// The row that stands for a frame.
  [[nodiscard]] std::int64_t row_of(std::int64_t frame) const;

  std::int64_t rows;
  std::int64_t frames;
};

/// Appends the mean of each group that thinning may pool to position embeddings, [frames, width].
/// Whisper uses a few particular frames of padding as attention sinks, so picking one frame of each
/// group would change its output about twice as much.
at::Tensor with_pooled_positions(const at::Tensor& positions);

/// Follows each sequence of [batch, row, width] with copies of its pooled rows, to give [batch,
/// frames, width]. Plain attention over all of that equals attention over the leading rows with a
/// `thinned_key_mask`.
at::Tensor expand_thinned(const Context& context, const at::Tensor& batch,
                          std::span<const std::int64_t> lengths, std::int64_t frames);

/// The attention mask, [batch, 1, 1, keys], that counts each pooled row as its frames.
at::Tensor thinned_key_mask(const Context& context, std::span<const std::int64_t> lengths,
                            std::int64_t frames, std::int64_t keys);

/// Lays thinned sequences out for an encoder's layers.
class ThinnedBatch {
 public:
  ThinnedBatch(const Context& context, std::vector<std::int64_t> lengths, std::int64_t frames);

  [[nodiscard]] const std::vector<std::int64_t>& lengths() const { return lengths_; }
  [[nodiscard]] std::int64_t longest() const { return longest_; }
  [[nodiscard]] const Padding& padding() const { return padding_; }

  /// Returns the layers' input. `embedded` is [batch, longest, width], and the padding in it is all
  /// alike except at its very end. `positions` is from `with_pooled_positions`.
  [[nodiscard]] at::Tensor input(const Context& context, const at::Tensor& embedded,
                                 const at::Tensor& positions) const;
  /// Turns the layers' output into [batch, longest, width].
  [[nodiscard]] at::Tensor output(const Context& context, const at::Tensor& states) const;

 private:
  std::vector<std::int64_t> lengths_;
  std::int64_t frames_;
  std::int64_t longest_;
  bool is_whole_;     // No sequence is thinned.
  bool is_expanded_;  // The layers see every frame, and so need no mask.
  Padding padding_;
};

}  // namespace pinna::nn

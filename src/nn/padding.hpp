#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kernels/attention.hpp"
#include "nn/context.hpp"

namespace pinna::nn {

/// Which steps of a batch, [batch, time, ...], lie past the ends of their sequences.
class PaddingMask {
 public:
  /// No step is padding.
  PaddingMask() = default;
  PaddingMask(const Context& context, std::span<const std::int64_t> lengths, std::int64_t time);

  [[nodiscard]] bool any() const { return mask_.defined(); }
  /// [batch, time], true at the padding. Undefined if there is none.
  [[nodiscard]] const at::Tensor& mask() const { return mask_; }
  /// The first step that is padding in any sequence.
  [[nodiscard]] std::int64_t first() const { return first_; }

  /// Sets the padding to zero, in place.
  at::Tensor zero(at::Tensor batch) const;  // NOLINT(modernize-use-nodiscard)

 private:
  at::Tensor mask_;
  std::int64_t first_ = 0;
};

/// How a batch of sequences that differ in length is laid out. For ATen it is [batch, longest,
/// ...], with padding. For the kernels the sequences are joined end to end, as [1, all their steps,
/// ...].
struct Padding {
  /// No sequence is padded, and the kernels have only one.
  Padding() = default;
  /// `time` is the size of a padded batch, if that is more than the longest sequence.
  Padding(const Context& context, std::span<const std::int64_t> lengths, std::int64_t time = 0);

  /// Calls `body(first_step, length)` for each sequence of a joined batch.
  void for_sequences(const at::Tensor& joined,
                     const std::function<void(std::int64_t, std::int64_t)>& body) const;
  /// Returns a batch in either layout as [batch, time, width].
  [[nodiscard]] at::Tensor padded(const Context& context, const at::Tensor& batch) const;

  PaddingMask ends;
  at::Tensor keys;  ///< The attention mask, [batch, 1, 1, keys]. Undefined without padding.
  std::vector<std::int64_t> joined_lengths;  ///< Empty unless several sequences are joined.
  kernels::RepeatedKeys repeated;            ///< The thinned padding of the kernels' one sequence.
};

/// Adds steps of `value` before and after those of [batch, time, channels].
at::Tensor pad_steps(const Context& context, const at::Tensor& input, std::int64_t before,
                     std::int64_t after, double value = 0);

/// Pads [batch, time, channels] with zeros to `Context::aligned` steps.
at::Tensor align_steps(const Context& context, const at::Tensor& input);

/// Zeroes the one step that follows each sequence of a contiguous batch, in place. A convolution of
/// three taps reads no other padding.
void zero_step_after(const Context& context, const at::Tensor& batch,
                     std::span<const std::int64_t> lengths);

/// Puts batches, each [batch, time, channels], together in the layout of `Padding`.
at::Tensor batched(const Context& context, std::vector<at::Tensor> parts);

/// Joins sequences, each [1, time, channels], end to end.
at::Tensor join_steps(const Context& context, at::TensorList sequences);

}  // namespace pinna::nn

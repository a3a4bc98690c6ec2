#pragma once

#include <cstdint>
#include <span>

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
  /// Sets the padding to zero, in place.
  at::Tensor zero(at::Tensor batch) const;  // NOLINT(modernize-use-nodiscard)

 private:
  at::Tensor mask_;
};

/// What layers need to know of a batch whose sequences differ in length.
struct Padding {
  /// No sequence is padded.
  Padding() = default;
  /// The batch is as long as the longest of `lengths`.
  Padding(const Context& context, std::span<const std::int64_t> lengths);

  PaddingMask ends;
  at::Tensor keys;  ///< The attention mask, [batch, 1, 1, keys]. Undefined without padding.
  kernels::RepeatedKeys repeated;  ///< The thinned padding of the kernels' one sequence.
};

}  // namespace pinna::nn

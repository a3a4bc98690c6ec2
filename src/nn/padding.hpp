#pragma once

#include <cstdint>
#include <span>

#include "nn/context.hpp"

namespace pinna::nn {

/// Which steps of a batch, [batch, time, ...], lie past the ends of their sequences.
class PastEnds {
 public:
  /// None does.
  PastEnds() = default;
  PastEnds(const Context& context, std::span<const std::int64_t> lengths, std::int64_t time);

  [[nodiscard]] bool any() const { return mask_.defined(); }
  /// [batch, time], and undefined unless there are any.
  [[nodiscard]] const at::Tensor& mask() const { return mask_; }
  /// Sets those steps to zero, in place.
  at::Tensor zero(at::Tensor batch) const;  // NOLINT(modernize-use-nodiscard)

 private:
  at::Tensor mask_;
};

/// What layers need to know of a batch whose sequences differ in length.
struct Padding {
  /// All sequences are whole.
  Padding() = default;
  /// The batch is as long as the longest of `lengths`.
  Padding(const Context& context, std::span<const std::int64_t> lengths);

  PastEnds ends;
  at::Tensor keys;  ///< Attention's mask, [batch, 1, 1, keys]. Undefined if all are whole.
};

}  // namespace pinna::nn

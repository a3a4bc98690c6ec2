#pragma once

#include "models/parakeet/config.hpp"
#include "runner/encoded.hpp"

namespace pinna::parakeet {

/// Applies windows' `search::LanguagePrior` to the joint network's logits, on the device. Every
/// search of a transducer goes through it.
class Prior {
 public:
  Prior(const nn::Context& context, const Config& config);

  /// [window, token] in f32, with zeros for a window that has no prior. Undefined if none has one.
  [[nodiscard]] at::Tensor weigh(const nn::Context& context, runner::Windows windows,
                                 const runner::Encoded& encoded) const;

  /// Changes [..., token and duration] by rows of `weigh`. It transfers nothing.
  void apply(const at::Tensor& logits, const at::Tensor& weights) const;

 private:
  at::Tensor has_no_letter_;  // For each token.
};

}  // namespace pinna::parakeet

#pragma once

#include <optional>

#include "models/parakeet/config.hpp"
#include "runner/encoded.hpp"

namespace pinna::parakeet {

/// Applies windows' `search::LanguagePrior` to the joint network's logits, on the device. Every
/// search of a transducer goes through it.
class Prior {
 public:
  Prior(const nn::Context& context, const Config& config);

  /// What the priors make of a batch of windows.
  struct Weighed {
    /// [window, token] in f32, with zeros for a window that has no prior. Undefined if none has
    /// one.
    at::Tensor weights;
    /// For each window, the row of a rival that is clearly ahead of its language, or -1.
    std::optional<PendingDownload> rivals;

    /// Sets `likeliest_language` where the window is clearly not in the language that was given.
    void name_language(std::int64_t index, const inference::Window& window,
                       search::WindowResult& result) const;
  };

  [[nodiscard]] Weighed weigh(const nn::Context& context, runner::Windows windows,
                              const runner::Encoded& encoded) const;

  /// Changes [..., token and duration] by rows of the weights. It transfers nothing.
  void apply(const at::Tensor& logits, const at::Tensor& weights) const;

 private:
  at::Tensor has_no_letter_;  // For each token.
};

}  // namespace pinna::parakeet

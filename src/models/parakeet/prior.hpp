#pragma once

#include <optional>

#include "models/parakeet/config.hpp"
#include "runner/encoded.hpp"

namespace pinna::parakeet {

/// Applies each window's `search::LanguagePrior` to the joint network's logits, on the device. Both
/// greedy and beam search use it.
class Prior {
 public:
  Prior(const nn::Context& context, const Config& config);

  /// The priors evaluated for a batch of windows.
  struct Biases {
    /// Logit biases, [window, token] in f32, with zeros for a window that has no prior. Undefined
    /// if no window has one.
    at::Tensor weights;
    /// For each window, the index of a rival language that clearly beats the given one, or -1.
    std::optional<PendingDownload> rivals;

    /// Sets `likeliest_language` where the window is clearly not in the language that was given.
    void set_likeliest_language(std::int64_t index, const inference::Window& window,
                                search::WindowResult& result) const;
  };

  [[nodiscard]] Biases weigh(const nn::Context& context, runner::Windows windows,
                             const runner::Encoded& encoded) const;

  /// Biases `logits`, [..., tokens + durations], in place by `weights`. Makes no host transfers.
  void apply(const at::Tensor& logits, const at::Tensor& weights) const;

 private:
  at::Tensor has_no_letter_;  // [token]
};

}  // namespace pinna::parakeet

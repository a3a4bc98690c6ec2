#pragma once

#include <vector>

#include "models/parakeet/predictor.hpp"
#include "search/transducer/window.hpp"

namespace pinna::parakeet {

/// Greedy search of a whole batch on the device, by label looping: in each step, every row passes
/// over its blanks to its next token, and the predictor then reads all those tokens together. It
/// follows the rules of `search::TransducerWindow`, and needs the host for nothing.
class LabelLoop {
 public:
  static constexpr std::int64_t kSteps = 32;     ///< In one `run`.
  static constexpr std::int64_t kLookAhead = 8;  ///< The frames that one step joins in each row.

  /// `config` and `network` must outlive it.
  LabelLoop(const nn::Context& context, const Config& config, const DecoderNetwork& network,
            std::int64_t rows);

  /// Starts afresh on [window, frame, width]. Rows past those, and frames past a window's end, are
  /// searched too, to no purpose. `prior` is from `Prior::weigh`.
  void begin(const at::Tensor& frames, const at::Tensor& prior) const;
  /// Transfers nothing, so that it can be a graph.
  void run(const nn::Context& context, bool has_prior) const;

  /// All that `run` changes.
  [[nodiscard]] std::vector<at::Tensor> written() const {
    return {choices_, frame_, symbols_, state_};
  }
  [[nodiscard]] const at::Tensor& choices() const { return choices_; }
  /// From a copy of `choices()` on the host.
  static search::TransducerWindow::Choice choice(const at::Tensor& choices, std::int64_t step,
                                                 std::int64_t row);

 private:
  [[nodiscard]] at::Tensor step(const nn::Context& context, bool has_prior) const;

  const Config& config_;
  const DecoderNetwork& network_;
  at::Tensor durations_;
  at::Tensor offsets_;      // 0 to kLookAhead.
  at::Tensor first_state_;  // After the blank that starts a text.
  at::Tensor frames_;       // [row, frame, width]
  at::Tensor prior_;        // [row, 1, token]
  at::Tensor frame_;        // [row, 1], like the next.
  at::Tensor symbols_;      // Those emitted at that frame.
  at::Tensor state_;
  at::Tensor choices_;  // [step, row, member of a choice]
};

}  // namespace pinna::parakeet

#pragma once

#include <vector>

#include "models/parakeet/predictor.hpp"
#include "search/transducer/window.hpp"

namespace pinna::parakeet {

/// Batched greedy search on the device, by label looping: in each step, every row skips blanks up
/// to its next token, and the predictor then reads all those tokens together. It follows the rules
/// of `search::TransducerWindow`, with no host sync.
class LabelLoop {
 public:
  static constexpr std::int64_t kSteps = 32;     ///< Steps in one `run`.
  static constexpr std::int64_t kLookAhead = 8;  ///< Frames scored per row in one step.

  /// `config` and `network` must outlive it.
  LabelLoop(const nn::Context& context, const Config& config, const DecoderNetwork& network,
            std::int64_t rows);

  /// Restarts on `frames`, [window, frame, width]. Spare rows and frames past a window's end are
  /// searched too, and their results are ignored. `prior` comes from `Prior::weigh`.
  void begin(const at::Tensor& frames, const at::Tensor& prior) const;
  /// Makes no host transfers, so that it can be captured as a graph.
  void run(const nn::Context& context, bool has_prior) const;

  /// The tensors that `run` modifies.
  [[nodiscard]] std::vector<at::Tensor> written() const {
    return {choices_, frame_, symbols_, state_};
  }
  [[nodiscard]] const at::Tensor& choices() const { return choices_; }
  /// Reads one choice from a host copy of `choices()`.
  static search::TransducerWindow::Choice choice(const at::Tensor& choices, std::int64_t step,
                                                 std::int64_t row);

 private:
  // A frame's *move* is the index of its duration, plus the number of durations for a blank. The
  // search's rules are tables over moves, since a lookup is a single launch.
  struct Rules {
    Rules(const nn::Context& context, const search::TransducerRules& rules);

    at::Tensor durations;  // [move]
    at::Tensor leads;      // [offset, move]: where a blank skips to, or else the offset itself.
    at::Tensor advances;   // [symbols so far, move]: how far the frame moves on.
    at::Tensor symbols;    // [symbols so far, move]: their next number.
  };

  // Each is [row, 1] for one step, or [step, row, 1].
  struct Record {
    at::Tensor frame;
    at::Tensor token;
    at::Tensor move;
    at::Tensor logprob;
    at::Tensor duration_sum;  // Of the logits, to notice one that is not finite.
  };

  void step(const nn::Context& context, bool has_prior, Record record) const;

  const Config& config_;
  const DecoderNetwork& network_;
  Rules rules_;
  at::Tensor offsets_;      // 0 to kLookAhead - 1.
  at::Tensor first_state_;  // Predictor state after the initial blank.
  at::Tensor frames_;       // [row, frame, width]
  at::Tensor prior_;        // [row, 1, token]
  at::Tensor frame_;        // [row, 1]: the current frame.
  at::Tensor symbols_;      // [row, 1]: the number of tokens emitted at that frame.
  at::Tensor state_;
  at::Tensor choices_;  // [step, row, 4]: frame, token, log-probability and duration.
};

}  // namespace pinna::parakeet

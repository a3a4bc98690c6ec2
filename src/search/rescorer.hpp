#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/batch_limit.hpp"
#include "search/window_options.hpp"

namespace pinna::search {

/// Ranks the hypotheses of finished windows, with the language model that their options select.
class Rescorer {
 public:
  using Spelling = std::function<std::string(std::int32_t)>;
  using Lists = std::span<const std::vector<std::string>>;
  /// Waits for a neural language model's log-probability of each text of each list.
  using PendingScores = std::function<std::vector<double>()>;
  using Score = std::function<PendingScores(Lists)>;

  struct Finished {
    const LmOptions& lm;
    WindowResult& result;
  };

  explicit Rescorer(Spelling spelling) : spelling_(std::move(spelling)) {}

  /// Starts the scoring, and returns the function that waits for it and ranks the hypotheses. With
  /// `lists_apart`, the texts of different windows are never scored in the same batch.
  [[nodiscard]] std::function<void()> begin(std::vector<Finished> windows, const Score& score,
                                            bool lists_apart);

 private:
  struct Text {
    const WindowResult* window;
    std::string spelling;
    Hypothesis* hypothesis;
  };

  std::vector<PendingScores> score_all(std::span<const Text> texts, const Score& score,
                                       bool lists_apart);

  static constexpr std::size_t kMaxTexts = 1024;

  Spelling spelling_;
  BatchLimit limit_{kMaxTexts};
};

}  // namespace pinna::search

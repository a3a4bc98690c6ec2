#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/batch_limit.hpp"
#include "engine/model.hpp"

namespace pinna::runner {

/// Chooses among the readings of finished windows, with whatever language model they ask for.
class Rescorer {
 public:
  using Lists = std::span<const std::vector<std::string>>;
  /// `TextScorer::score`, within a scope.
  using Score = std::function<std::vector<double>(Lists)>;

  explicit Rescorer(const engine::Model& model) : model_(model) {}

  /// With `lists_apart`, no two windows share a batch.
  void choose(engine::StepReport& report, const Score& score, bool lists_apart);

 private:
  struct Text {
    const engine::Window* window;
    std::string spelling;
    search::Reading* reading;
  };

  void score_all(std::span<const Text> texts, const Score& score, bool lists_apart);

  static constexpr std::size_t kMostTexts = 1024;

  const engine::Model& model_;
  engine::BatchLimit limit_{kMostTexts};
};

}  // namespace pinna::runner

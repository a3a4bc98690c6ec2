// The interface that a neural language model implements.

#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hub/checkpoint.hpp"
#include "nn/context.hpp"
#include "runner/footprint.hpp"
#include "runner/loaded_part.hpp"

namespace pinna::runner {

class TextScorer : public LoadedPart {
 public:
  /// Returns a function that waits for the log-probability of each text of each list, in order and
  /// in nats. The texts of a list are similar. In a context with kernels there is one list at a
  /// time.
  [[nodiscard]] virtual std::function<std::vector<double>()> score(
      const nn::Context& context, std::span<const std::vector<std::string>> lists) const = 0;
};

class LanguageModel {
 public:
  virtual ~LanguageModel() = default;
  [[nodiscard]] virtual Footprint footprint() const = 0;
  [[nodiscard]] virtual const hub::Checkpoint& checkpoint() const = 0;
  [[nodiscard]] virtual std::unique_ptr<TextScorer> load(const nn::Context& context) const = 0;
};

}  // namespace pinna::runner

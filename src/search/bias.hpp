#pragma once

#include <cstdint>
#include <vector>

namespace pinna::search {

/// Contextual biasing: steers any search over tokens towards given phrases. A `Bias` is immutable,
/// and each hypothesis holds its own `State`.
class Bias {
 public:
  using State = std::uint32_t;

  struct Step {
    State state = 0;
    float gain = 0;  ///< Added to the log-probability. A mismatch takes earlier gains back.
  };

  virtual ~Bias() = default;

  [[nodiscard]] virtual State start() const = 0;

  /// Advances by one token. A non-text token, such as the end token, ends a word.
  [[nodiscard]] virtual Step follow(State state, std::int32_t token) const = 0;

  /// The part of the gains so far that a mismatch would take back.
  [[nodiscard]] virtual float at_stake(State state) const = 0;

  /// Appends the tokens that would gain, which are worth scoring even if the model ranks them low.
  virtual void suggest(State state, std::vector<std::int32_t>& tokens) const = 0;
};

}  // namespace pinna::search

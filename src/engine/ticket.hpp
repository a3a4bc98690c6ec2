#pragma once

#include <memory>
#include <vector>

#include "engine/recording.hpp"

namespace pinna::engine {

/// A window on its way through the loop.
struct Ticket {
  std::shared_ptr<Recording> recording;
  Excerpt excerpt;
  std::size_t number = 0;  ///< Among its recording's windows. The rest of one keeps its number.
  int lone_failures = 0;
  std::size_t overtaken = 0;

  /// What it waits for. With `staged`, the encoder and the decoder never work together.
  [[nodiscard]] Stage stage(bool staged) const {
    if (excerpt.window.encoding) return Stage::decode;
    return staged || recording->only_encodes() ? Stage::encode : Stage::both;
  }

  [[nodiscard]] bool may_start(Stage wanted, bool staged) const {
    return stage(staged) == wanted && (wanted == Stage::encode || recording->may_start(number));
  }
};

using Tickets = std::vector<std::unique_ptr<Ticket>>;

}  // namespace pinna::engine

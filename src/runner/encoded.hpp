#pragma once

#include <span>
#include <vector>

#include "engine/model.hpp"
#include "nn/context.hpp"

namespace pinna::runner {

using Windows = std::span<const engine::Window* const>;

struct Encoded {
  at::Tensor states;                  ///< [window, frame, width], padded.
  std::vector<std::int64_t> lengths;  ///< The true frames of each window.

  [[nodiscard]] at::Tensor operator[](std::int64_t window) const {
    return states[window].narrow(0, 0, lengths[window]);
  }
};

/// Rows of [frame, width], padded with zeros.
Encoded pad_together(const nn::Context& context, std::span<const at::Tensor> rows);

/// To the host and back, in the type that the encoder gave.
std::vector<engine::Encoding> download(const nn::Context& context, const Encoded& encoded);
Encoded upload(const nn::Context& context, Windows windows);

}  // namespace pinna::runner

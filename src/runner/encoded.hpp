#pragma once

#include <functional>
#include <span>
#include <vector>

#include "inference/model.hpp"
#include "nn/context.hpp"

namespace pinna::runner {

using Windows = std::span<const inference::Window* const>;

struct Encoded {
  at::Tensor states;                  ///< [window, frame, width], padded.
  std::vector<std::int64_t> lengths;  ///< The number of frames in each window, without padding.

  [[nodiscard]] at::Tensor operator[](std::int64_t window) const {
    return states[window].narrow(0, 0, lengths[window]);
  }
  [[nodiscard]] Encoded slice(std::int64_t first, std::int64_t count) const {
    return {states.narrow(0, first, count),
            {lengths.begin() + first, lengths.begin() + first + count}};
  }
};

/// Applies `measure` to each window's number of samples.
template <class Measure>
std::vector<std::int64_t> lengths_of(Windows windows, const Measure& measure) {
  std::vector<std::int64_t> lengths;
  for (const inference::Window* window : windows) {
    lengths.push_back(measure(std::ssize(window->samples)));
  }
  return lengths;
}

/// Runs `front_end` on at most `group` windows at a time, or on one with kernels. Its frames,
/// [window, frame, width], are put together in the layout of `nn::Padding`.
at::Tensor through_front_end(const nn::Context& context, Windows windows, std::size_t group,
                             const std::function<at::Tensor(Windows)>& front_end);

/// Copy the encoder's output to the host and back, in one transfer each and with no rounding.
std::vector<inference::Encoding> download(const nn::Context& context, const Encoded& encoded);
Encoded upload(const nn::Context& context, Windows windows);

}  // namespace pinna::runner

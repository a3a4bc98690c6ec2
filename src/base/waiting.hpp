#pragma once

#include <algorithm>
#include <chrono>

namespace pinna {

/// Accepts any timeout, and clamps it so that the deadline cannot overflow the clock.
inline std::chrono::steady_clock::time_point deadline_after(std::chrono::milliseconds timeout) {
  return std::chrono::steady_clock::now() +
         std::clamp<std::chrono::milliseconds>(timeout, {}, std::chrono::years(100));
}

}  // namespace pinna

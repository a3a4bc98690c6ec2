#pragma once

#include <algorithm>
#include <cstdint>

namespace cli {

/// How a command went, from the best to the worst.
enum class Status : std::uint8_t { complete, incomplete, failed };

inline Status& operator|=(Status& status, Status other) {
  return status = std::max(status, other);
}

}  // namespace cli

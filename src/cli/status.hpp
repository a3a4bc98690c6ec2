#pragma once

#include <algorithm>
#include <cstdint>

namespace cli {

/// A command's outcome, ordered from best to worst.
enum class Status : std::uint8_t { complete, incomplete, failed };

inline Status& operator|=(Status& status, Status other) {
  return status = std::max(status, other);
}

}  // namespace cli

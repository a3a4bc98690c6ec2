#pragma once

#include "base/strings.hpp"
#include "pinna/error.hpp"

namespace pinna {

template <class... Parts>
[[noreturn]] void fail(ErrorCode code, const Parts&... parts) {
  throw Error(code, pinna::concat(parts...));  // nlohmann/json has one too.
}

/// The exception being handled, as an `Error`.
Error current_error();

}  // namespace pinna

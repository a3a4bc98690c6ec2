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

/// Returns the result of `work`, and converts any exception to an `Error`, as the public API
/// promises.
template <class Work>
decltype(auto) with_errors(const Work& work) {
  try {
    return work();
  } catch (...) {
    throw current_error();
  }
}

/// Dereferences a public object's state. Throws if the object has been moved from.
template <class Pointer>
auto& state_of(const Pointer& state, const char* type) {
  if (!state) fail(ErrorCode::invalid_argument, "this ", type, " has been moved from");
  return *state;
}

}  // namespace pinna

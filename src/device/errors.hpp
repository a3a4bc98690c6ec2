#pragma once

#include "pinna/device.hpp"
#include "pinna/error.hpp"

namespace pinna::device {

/// Converts the exception being handled to an `Error` that names the device. Every kind of
/// out-of-memory error gets the code `out_of_memory`.
Error current_error_on(const Device& device);

/// Returns `work()`, and converts any exception with `current_error_on`.
template <class Work>
auto with_errors_on(const Device& device, const Work& work) {
  try {
    return work();
  } catch (...) {
    throw current_error_on(device);
  }
}

}  // namespace pinna::device

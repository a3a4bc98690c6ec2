#pragma once

#include "pinna/device.hpp"
#include "pinna/error.hpp"

namespace pinna::module {

/// The exception being handled, which came from a user's code on this device. Unless memory has run
/// out or the device has failed, it gets `code`, and keeps its whole message after `prefix`.
Error current_error_of_user(const Device& device, ErrorCode code, std::string_view prefix);

}  // namespace pinna::module

#pragma once

#include "pinna/device.hpp"
#include "pinna/error.hpp"

namespace pinna::module {

/// Converts the exception being handled, which user code threw on this device. Unless memory ran
/// out or the device failed, the error gets `code`, and `prefix` followed by the whole message.
Error current_user_error(const Device& device, ErrorCode code, std::string_view prefix);

}  // namespace pinna::module

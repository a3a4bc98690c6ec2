#pragma once

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace cli {

/// Lists the devices, or checks them. False if a check has failed.
bool show_devices(const Arguments& arguments, Console& console);

}  // namespace cli

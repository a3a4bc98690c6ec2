#pragma once

#include "arguments.hpp"
#include "console.hpp"

namespace cli {

/// False if an input failed.
bool encode(const Arguments& arguments, Console& console);

}  // namespace cli

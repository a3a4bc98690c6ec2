#pragma once

#include "arguments.hpp"
#include "console.hpp"

namespace cli {

/// Each is false if a row has failed. A signal ends the process once all that is done is saved.
bool batch(Arguments arguments, Console& console);
bool merge(const Arguments& arguments, Console& console);

}  // namespace cli

#pragma once

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace cli {

/// A signal ends the process once all that is done is saved.
Status batch(Arguments arguments, Console& console);
Status merge(const Arguments& arguments, Console& console);

}  // namespace cli

#pragma once

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace cli {

/// Prints the word error rate of each pair of weights against the reference, and the best.
Status sweep(const Arguments& arguments, Console& console);

}  // namespace cli

#pragma once

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace cli {

Status encode(const Arguments& arguments, Console& console);

}  // namespace cli

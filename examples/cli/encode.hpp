#pragma once

#include "arguments.hpp"
#include "console.hpp"

namespace cli {

Status encode(const Arguments& arguments, Console& console);

}  // namespace cli

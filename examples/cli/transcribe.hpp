#pragma once

#include "arguments.hpp"
#include "console.hpp"

namespace cli {

Status transcribe(const Arguments& arguments, Console& console);

}  // namespace cli

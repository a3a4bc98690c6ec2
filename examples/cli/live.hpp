#pragma once

#include <CLI/CLI.hpp>

#include "arguments.hpp"
#include "console.hpp"

namespace cli {

void describe_live(CLI::App& app, Arguments& arguments);
Status live(const Arguments& arguments, Console& console);

}  // namespace cli

#pragma once

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace cli {

void describe_live(CLI::App& app, Arguments& arguments);
Status live(const Arguments& arguments, Console& console);

}  // namespace cli

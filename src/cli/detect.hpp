#pragma once

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace cli {

void describe_detect(CLI::App& app, Arguments& arguments);
Status detect(const Arguments& arguments, Console& console);

}  // namespace cli

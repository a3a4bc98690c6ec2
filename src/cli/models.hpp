#pragma once

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace cli {

void describe_models(CLI::App& app, Arguments& arguments);
void models(const Arguments& arguments, Console& console);

}  // namespace cli

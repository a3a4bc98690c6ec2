#pragma once

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace cli {

void describe_serve(CLI::App& app, Arguments& arguments);

/// Until Ctrl-C or SIGTERM. A second signal ends the process at once.
void serve(const Arguments& arguments, Console& console);

}  // namespace cli

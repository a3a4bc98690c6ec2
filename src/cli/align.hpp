#pragma once

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace cli {

/// Adds to the options of a transcription.
void describe_align(CLI::App& app, Arguments& arguments);
Status align(const Arguments& arguments, Console& console);

}  // namespace cli

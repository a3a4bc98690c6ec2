#pragma once

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"

namespace cli {

/// Each names a command and adds its options, which write into `arguments`.
void describe_batch(CLI::App& app, Arguments& arguments);
void describe_merge(CLI::App& app, Arguments& arguments);
void describe_eval(CLI::App& app, Arguments& arguments);

}  // namespace cli

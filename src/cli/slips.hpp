// "Did you mean" suggestions for mistyped options and commands.

#pragma once

#include <CLI/CLI.hpp>
#include <span>
#include <string>

namespace cli {

/// Returns "; did you mean --NAME?" for a mistyped option or another tool's option, or else "".
std::string suggest_option(const CLI::App& app, const std::string& word);

/// Throws `invalid_argument` if the first argument is not a file and resembles one of `commands`.
void check_not_a_command(const std::string& word, std::span<const std::string> commands);

}  // namespace cli

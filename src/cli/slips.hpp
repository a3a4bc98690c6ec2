// What to say of a call that is nearly right.

#pragma once

#include <CLI/CLI.hpp>
#include <span>
#include <string>

namespace cli {

/// "; did you mean --NAME?" for an option that is mistyped or is another tool's, or nothing.
std::string suggest_option(const CLI::App& app, const std::string& word);

/// Throws `invalid_argument` if a call's first word is no file, and nearly one of `commands`.
void check_not_a_command(const std::string& word, std::span<const std::string> commands);

}  // namespace cli

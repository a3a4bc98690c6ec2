#pragma once

#include <string>
#include <vector>

namespace cli {

/// Runs `pinna WORDS...` and returns the exit status. The process should then exit.
int run_command(std::vector<std::string> words);

}  // namespace cli

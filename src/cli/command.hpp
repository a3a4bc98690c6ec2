#pragma once

#include <string>
#include <vector>

namespace cli {

/// All of `pinna WORDS...`. It gives the exit status, and the process should then end.
int run_command(std::vector<std::string> words);

}  // namespace cli

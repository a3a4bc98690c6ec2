#pragma once

#include "cli/engine_arguments.hpp"
#include "cli/inputs.hpp"
#include "cli/status.hpp"

namespace cli {

/// Prints the word error rate of each pair of weights against the reference, and the best.
Status sweep(const std::vector<Input>& inputs, const std::filesystem::path& reference,
             const EngineArguments& engine, const pinna::SweepGrid& grid, Console& console);

}  // namespace cli

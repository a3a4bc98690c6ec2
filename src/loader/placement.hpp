#pragma once

#include <set>
#include <string>
#include <vector>

#include "pinna/options.hpp"
#include "runner/staged_runner.hpp"

namespace pinna::loader {

/// Checks the options, and returns each replica's. A batch size of 0 is left to be chosen later.
std::vector<runner::RunnerOptions> plan_replicas(const ModelOptions& options);

/// The names of the precisions that the replicas use, sorted.
std::set<std::string_view> precisions_of(const std::vector<runner::RunnerOptions>& replicas);

/// `options` with every automatic choice replaced by what the replicas use.
ModelOptions in_effect(ModelOptions options, const std::vector<runner::RunnerOptions>& replicas);

void log_options(const ModelOptions& options);

}  // namespace pinna::loader

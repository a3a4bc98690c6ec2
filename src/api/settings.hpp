#pragma once

#include <string>
#include <vector>

#include "pinna/options.hpp"
#include "runner/staged_runner.hpp"

namespace pinna::api {

/// Throws `invalid_argument` unless `value` is from `least` to 1024.
void check_count(const char* name, int value, int least);

/// One device's name, or "auto".
Device resolve_device(const std::string& name);

/// Checks the options, and gives those of each replica.
std::vector<runner::RunnerOptions> plan_replicas(const ModelOptions& options);

/// How much of the encoder's output a staged run holds before it decodes; 0 for any other run.
std::size_t staged_bytes(const ModelOptions& options);

/// `options` with every automatic choice replaced by what the replicas use.
ModelOptions in_effect(ModelOptions options, const std::vector<runner::RunnerOptions>& replicas);

void log_options(const ModelOptions& options);

}  // namespace pinna::api

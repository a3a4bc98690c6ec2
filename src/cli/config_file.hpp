#pragma once

#include <CLI/CLI.hpp>
#include <memory>

namespace cli {

/// Reads a JSON object whose keys are an app's long options, with "_" allowed for "-". An
/// option that may be repeated takes a list.
std::shared_ptr<CLI::Config> make_json_config(const CLI::App& app);

}  // namespace cli

#pragma once

#include <CLI/CLI.hpp>

#include "arguments.hpp"

namespace cli {

/// Each adds a group of options that write into its second argument.
void add_model_options(CLI::App& app, pinna::ModelOptions& model);
void add_transcription_options(CLI::App& app, pinna::TranscribeOptions& options);
void add_weight_options(CLI::App& app, pinna::SweepGrid& grid);
void add_output_options(CLI::App& app, Arguments& arguments);

}  // namespace cli

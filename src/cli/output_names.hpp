#pragma once

#include <filesystem>
#include <vector>

#include "cli/inputs.hpp"

namespace cli {

/// A relative path, still without an extension, for each input's output. Inputs that share a stem
/// keep their extension, and as many of their folders as it takes to tell them apart. Different
/// results of one recording are numbered.
std::vector<std::filesystem::path> output_names(const std::vector<Input>& inputs);

/// A file name for each input, to label it in RTTM or CTM output. Inputs that share a stem get
/// distinct stems.
std::vector<std::string> distinct_labels(std::vector<Input> inputs);

/// Creates the folder and any missing parents.
void make_folder(const std::filesystem::path& folder);

/// Like `make_folder`, but also throws `io` unless files can be created in the folder.
void make_writable_folder(const std::filesystem::path& folder);

}  // namespace cli

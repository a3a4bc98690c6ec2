#pragma once

#include <filesystem>
#include <vector>

#include "cli/inputs.hpp"

namespace cli {

/// A relative path, still without an extension, for each input's output. Inputs that share a stem
/// keep their extension, and as many of their folders as it takes to tell them apart.
std::vector<std::filesystem::path> output_names(const std::vector<Input>& inputs);

/// Each input's name, or one with another stem where several inputs share theirs.
std::vector<std::string> distinct_labels(std::vector<Input> inputs);

/// With those above it.
void make_folder(const std::filesystem::path& folder);

/// Does that, and throws `io` unless files can be made in it.
void make_writable_folder(const std::filesystem::path& folder);

}  // namespace cli

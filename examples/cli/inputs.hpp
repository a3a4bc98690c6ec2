#pragma once

#include <filesystem>
#include <optional>
#include <pinna/error.hpp>
#include <string>
#include <vector>

namespace cli {

struct Input {
  std::string name;                        ///< A path, or "-" for standard input.
  std::filesystem::path stem;              ///< What its output is called, if no other input's is.
  std::optional<pinna::Error> fault = {};  ///< Of a folder that gave no files.
};

/// Replaces each folder by the audio and video files below it, in the order of their names.
std::vector<Input> find_inputs(const std::vector<std::string>& names);

}  // namespace cli

#pragma once

#include <filesystem>

#include "base/json_file.hpp"

namespace pinna {

/// Reads a model's YAML mapping, of up to 1 MiB. Scalars get the types that JSON would give them.
JsonFile read_yaml(const std::filesystem::path& path);

}  // namespace pinna

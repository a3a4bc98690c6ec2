#pragma once

#include <filesystem>

#include "base/json_file.hpp"

namespace pinna {

/// A YAML mapping in a model folder, of up to 1 MiB. A scalar has the type that JSON would give it.
JsonFile read_yaml(const std::filesystem::path& path);

}  // namespace pinna

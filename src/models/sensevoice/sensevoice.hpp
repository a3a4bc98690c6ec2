#pragma once

#include <filesystem>
#include <memory>

#include "runner/family.hpp"

namespace pinna::sensevoice {

std::unique_ptr<runner::Family> open(const std::filesystem::path& folder);

}  // namespace pinna::sensevoice

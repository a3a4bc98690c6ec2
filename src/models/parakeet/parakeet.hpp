#pragma once

#include <filesystem>
#include <memory>

#include "runner/family.hpp"

namespace pinna::parakeet {

std::unique_ptr<runner::Family> open_ctc(const std::filesystem::path& folder);
std::unique_ptr<runner::Family> open_tdt(const std::filesystem::path& folder);

}  // namespace pinna::parakeet

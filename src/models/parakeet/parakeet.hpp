#pragma once

#include <memory>

#include "runner/family.hpp"

namespace pinna::parakeet {

std::unique_ptr<runner::Family> open_ctc(const hub::ModelFolder& folder);
std::unique_ptr<runner::Family> open_tdt(const hub::ModelFolder& folder);

}  // namespace pinna::parakeet

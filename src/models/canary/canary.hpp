#pragma once

#include "runner/family.hpp"

namespace pinna::canary {

std::unique_ptr<runner::Family> open(const hub::ModelFolder& folder);

}  // namespace pinna::canary

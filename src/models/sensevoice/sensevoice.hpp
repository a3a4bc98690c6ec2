#pragma once

#include <memory>

#include "runner/family.hpp"

namespace pinna::sensevoice {

std::unique_ptr<runner::Family> open(const hub::ModelFolder& folder);

}  // namespace pinna::sensevoice

#pragma once

#include <memory>

#include "runner/family.hpp"

namespace pinna::wav2vec2 {

std::unique_ptr<runner::Family> open(const hub::ModelFolder& folder);

}  // namespace pinna::wav2vec2

#pragma once

#include "runner/family.hpp"

namespace pinna::qwen3_asr {

std::unique_ptr<runner::Family> open(const hub::ModelFolder& folder);

}  // namespace pinna::qwen3_asr

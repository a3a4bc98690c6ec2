#pragma once

#include <string>
#include <vector>

namespace pinna::vad {

/// A tensor of the Silero checkpoint that is built into the library, flattened.
std::vector<float> embedded_tensor(const std::string& name);

}  // namespace pinna::vad

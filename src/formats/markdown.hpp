#pragma once

#include <string>

#include "pinna/transcript.hpp"

namespace pinna::formats {

std::string to_markdown(const Transcript& transcript);

}  // namespace pinna::formats

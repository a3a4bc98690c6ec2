#include <pinna/error.hpp>

#include "cli/microphone.hpp"

namespace cli {

Microphone::Microphone() {
  throw pinna::Error(pinna::ErrorCode::invalid_argument,
                     "this build has no SDL 3 for a microphone; pipe a recorder into --raw");
}

std::string Microphone::read() {  // NOLINT(readability-convert-member-functions-to-static)
  return "";
}

}  // namespace cli

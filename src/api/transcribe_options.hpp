#pragma once

#include "pinna/options.hpp"

namespace pinna::api {

/// Throws `invalid_argument` for what no model could honour.
void check(const TranscribeOptions& options);

}  // namespace pinna::api

#pragma once

#include "hub/adapter.hpp"
#include "nn/matrix.hpp"

namespace pinna::nn {

/// Merges an adapter's low-rank update into each row as it is read, so layers need not know of it.
Matrix merged(Matrix base, const hub::LowRankUpdate& update);

}  // namespace pinna::nn

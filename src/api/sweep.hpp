#pragma once

#include <span>
#include <vector>

#include "inference/model.hpp"
#include "pinna/transcriber.hpp"

namespace pinna::api {

/// Implements `Transcriber::sweep`. `window` is the result of `Core::plan` for `options`.
std::vector<SweepPoint> sweep(Transcriber& transcriber, std::span<const KnownText> recordings,
                              const SweepGrid& grid, TranscribeOptions options,
                              const search::WindowOptions& window);

}  // namespace pinna::api

#pragma once

#include <memory>

#include "runner/ctc_family.hpp"

namespace pinna::runner {

/// Its beam searches run on up to `threads` threads of their own, beside the encoder.
std::unique_ptr<Decoder> make_ctc_decoder(const CtcFamily& family, int threads);

}  // namespace pinna::runner

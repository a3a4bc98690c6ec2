#pragma once

#include <memory>

#include "runner/family.hpp"
#include "search/ctc_greedy.hpp"

namespace pinna::runner {

/// The options of a CTC model in `language`, which is empty if the checkpoint does not say.
engine::WindowOptions ctc_options(const TranscribeOptions& options, const std::string& language);

/// The decoder of any family whose encoder gives CTC logits. It has no weights.
std::unique_ptr<Decoder> make_ctc_decoder(const search::CtcRules& rules,
                                          const DecoderOptions& options);

}  // namespace pinna::runner

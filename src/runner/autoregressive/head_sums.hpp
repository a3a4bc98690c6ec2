#pragma once

#include "nn/context.hpp"
#include "search/autoregressive/window.hpp"

namespace pinna::runner {

/// Builds a word alignment from f32 cross-attention scores, [head, token, frame]. An accelerator
/// sums the heads itself, since on the host that would take longer than all the host's other work.
search::PendingAlignment sum_heads(const nn::Context& context, const at::Tensor& scores);

}  // namespace pinna::runner

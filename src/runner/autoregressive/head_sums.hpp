#pragma once

#include "nn/context.hpp"
#include "search/autoregressive/window_search.hpp"

namespace pinna::runner {

/// The alignment of f32 scores, [head, token, frame]. An accelerator sums
/// the heads itself, which would otherwise take the host longer than all else that it does.
search::PendingAlignment sum_heads(const nn::Context& context, const at::Tensor& scores);

}  // namespace pinna::runner

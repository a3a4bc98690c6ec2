#pragma once

#include <functional>
#include <vector>

#include "nn/context.hpp"

namespace pinna::nn {

/// Maps [batch, time, ...] and the sequences' true lengths to [batch, time / stride, ...].
using Subsampler =
    std::function<at::Tensor(const at::Tensor& input, std::vector<std::int64_t> lengths)>;

/// Runs a stack of strided convolutions whose intermediate images are large. The kernels take the
/// input in tiles that stay in the processor's cache. Each output frame may depend only on its own
/// `stride` steps and on those of the frame before it.
at::Tensor subsample_in_tiles(const Context& context, const at::Tensor& input,
                              const std::vector<std::int64_t>& lengths, std::int64_t stride,
                              const Subsampler& subsample);

}  // namespace pinna::nn

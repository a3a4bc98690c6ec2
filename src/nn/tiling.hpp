#pragma once

#include <functional>
#include <vector>

#include "nn/context.hpp"

namespace pinna::nn {

/// Maps [batch, time, ...] and the sequences' true lengths to [batch, time / stride, ...].
using Subsampler =
    std::function<at::Tensor(const at::Tensor& input, std::vector<std::int64_t> lengths)>;

/// Runs a stack of strided convolutions whose intermediate images are large. The kernels take the
/// input in tiles that stay in the processor's cache. An accelerator's tiles all have one shape, so
/// cuDNN plans only once. Each output frame may depend only on its own `stride` steps and on those
/// of the frame before it. The input's padding must be zero.
at::Tensor subsample_in_tiles(const Context& context, const at::Tensor& input,
                              const std::vector<std::int64_t>& lengths, std::int64_t stride,
                              const Subsampler& subsample);

/// Has an accelerator make its plans for this thread now, rather than in the first job.
void plan_tiles(const Context& context, std::int64_t width, std::int64_t stride,
                const Subsampler& subsample);

/// The size of an accelerator's tiles, and how many it takes in one call.
inline constexpr std::int64_t kTileFrames = 64;
inline constexpr std::int64_t kTilesAtOnce = 12;

}  // namespace pinna::nn

#include "nn/tiling.hpp"

#include "nn/padding.hpp"

namespace pinna::nn {

at::Tensor subsample_in_tiles(const Context& context, const at::Tensor& input,
                              const std::vector<std::int64_t>& lengths, std::int64_t stride,
                              const Subsampler& subsample) {
  if (context.cpu() == nullptr) return subsample(input, lengths);
  const std::int64_t tile = 16 * stride * static_cast<std::int64_t>(context.cpu()->threads());
  std::vector<at::Tensor> outputs;
  for (std::int64_t first = 0; first < input.size(1); first += tile) {
    // The frame before the tile is computed again, and dropped.
    const std::int64_t overlap = first > 0 ? 1 : 0;
    const at::Tensor part = input.slice(1, first - (overlap * stride), first + tile);
    outputs.push_back(subsample(part, {part.size(1)}).slice(1, overlap));
  }
  return join_steps(context, outputs);
}

}  // namespace pinna::nn

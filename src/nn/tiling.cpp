#include "nn/tiling.hpp"

#include <algorithm>

#include "nn/padding.hpp"

namespace pinna::nn {
namespace {

// In both layouts, a tile computes the frame before it again, and drops it.
at::Tensor in_cached_tiles(const Context& context, const at::Tensor& input, std::int64_t stride,
                           const Subsampler& subsample) {
  const std::int64_t tile = 16 * stride * static_cast<std::int64_t>(context.cpu()->threads());
  std::vector<at::Tensor> outputs;
  for (std::int64_t first = 0; first < input.size(1); first += tile) {
    const std::int64_t overlap = first > 0 ? 1 : 0;
    const at::Tensor part = input.slice(1, first - (overlap * stride), first + tile);
    outputs.push_back(subsample(part, {part.size(1)}).slice(1, overlap));
  }
  return join_steps(context, outputs);
}

// Frames are numbered through all sequences, which are `period` frames apart.
struct Tiles {
  Tiles(const std::vector<std::int64_t>& sequences, std::int64_t stride, std::int64_t period)
      : unused(std::ssize(sequences) * period) {
    for (std::int64_t start = 0; const std::int64_t length : sequences) {
      const std::int64_t frames = (length + stride - 1) / stride;
      for (std::int64_t first = 0; first == 0 || first + 1 < frames; first += kTileFrames - 1) {
        starts.push_back(start + first);
        lengths.push_back(std::min(length - (first * stride), kTileFrames * stride));
        for (std::int64_t i = 0; i < kTileFrames; ++i) {
          const bool is_kept = (i > 0 || first == 0) && first + i < frames;
          targets.push_back(is_kept ? start + first + i : unused);
        }
      }
      start += period;
    }
    starts.resize(kernels::round_up(starts.size(), kTilesAtOnce));
    lengths.resize(starts.size(), kTileFrames * stride);
    targets.resize(starts.size() * kTileFrames, unused);
  }

  std::int64_t unused;  // A frame past all the sequences, which takes those that are dropped.
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> lengths;  // In steps.
  std::vector<std::int64_t> targets;  // For each frame of each tile.
};

at::Tensor in_equal_tiles(const Context& context, const at::Tensor& input,
                          const std::vector<std::int64_t>& lengths, std::int64_t stride,
                          const Subsampler& subsample) {
  const std::int64_t time = input.size(1);
  const std::int64_t period = (time / stride) + 1;  // At least one zero follows each sequence.
  const Tiles tiles(lengths, stride, period);
  const at::Tensor line = context.empty({(tiles.unused + kTileFrames) * stride, input.size(2)});
  line.zero_()
      .narrow(0, 0, tiles.unused * stride)
      .unflatten(0, {input.size(0), -1})
      .narrow(1, 0, time)
      .copy_(input);
  const at::Tensor from_each_frame = line.unfold(0, kTileFrames * stride, stride).transpose(1, 2);
  const at::Tensor starts = context.upload(tiles.starts).view({-1, kTilesAtOnce});
  const at::Tensor targets = context.upload(tiles.targets).view({starts.size(0), -1});
  at::Tensor output;
  for (std::int64_t i = 0; i < starts.size(0); ++i) {
    const auto first = tiles.lengths.begin() + (i * kTilesAtOnce);
    const at::Tensor frames =
        subsample(from_each_frame.index_select(0, starts[i]), {first, first + kTilesAtOnce});
    if (i == 0) output = context.empty({tiles.unused + 1, frames.size(2)}).zero_();
    output.index_copy_(0, targets[i], frames.flatten(0, 1));
  }
  return output.narrow(0, 0, tiles.unused)
      .unflatten(0, {input.size(0), period})
      .narrow(1, 0, (time + stride - 1) / stride);
}

}  // namespace

at::Tensor subsample_in_tiles(const Context& context, const at::Tensor& input,
                              const std::vector<std::int64_t>& lengths, std::int64_t stride,
                              const Subsampler& subsample) {
  if (context.cpu() != nullptr) return in_cached_tiles(context, input, stride, subsample);
  if (context.is_accelerated()) return in_equal_tiles(context, input, lengths, stride, subsample);
  return subsample(input, lengths);
}

void plan_tiles(const Context& context, std::int64_t width, std::int64_t stride,
                const Subsampler& subsample) {
  if (!context.is_accelerated()) return;
  in_equal_tiles(context, context.empty({1, 1, width}).zero_(), {1}, stride, subsample);
}

}  // namespace pinna::nn

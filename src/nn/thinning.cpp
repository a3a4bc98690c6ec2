#include "nn/thinning.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/index_select.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "nn/mask.hpp"

namespace pinna::nn {
namespace {

constexpr std::int64_t kStride = Thinning::kStride;

std::int64_t thinned_rows(Thinning thinning) {
  return (thinning.frames - thinning.rows) / (kStride - 1);
}

std::int64_t leading_rows(Thinning thinning) {
  return thinning.rows - thinned_rows(thinning) - Thinning::kLastFrames;
}

// Gives [batch, time, width], with the row `pick(sequence, step)` at each step. `source` is either
// a batch, or one matrix for all sequences.
template <class Pick>
at::Tensor gather(const Context& context, const at::Tensor& source, std::int64_t batch,
                  std::int64_t time, const Pick& pick) {
  const std::int64_t stride = source.dim() == 3 ? source.size(1) : 0;
  std::vector<std::int64_t> rows;
  for (std::int64_t i = 0; i < batch; ++i) {
    for (std::int64_t step = 0; step < time; ++step) rows.push_back((i * stride) + pick(i, step));
  }
  at::Tensor picked = (source.scalar_type() == at::kFloat ? context.in_f32() : context)
                          .empty({batch * time, source.size(-1)});
  at::index_select_out(picked, source.flatten(0, -2), 0, context.upload(rows));
  return picked.view({batch, time, -1});
}

// An accelerator's fastest attention takes no mask, which outweighs a sixth of the rows.
bool is_quicker_expanded(const Context& context, std::int64_t longest, std::int64_t frames) {
  return context.is_accelerated() && 6 * longest > 5 * frames;
}

}  // namespace

Thinning Thinning::keeping(std::int64_t leading, std::int64_t frames) {
  const std::int64_t groups = std::max<std::int64_t>(frames - kLastFrames - leading, 0) / kStride;
  return {frames - (groups * (kStride - 1)), frames};
}

bool Thinning::keeps(std::int64_t leading) const {
  return rows <= frames && rows >= keeping(leading, frames).rows &&
         (frames - rows) % (kStride - 1) == 0;
}

kernels::RepeatedKeys Thinning::repeated() const {
  if (rows == frames) return {};
  return {static_cast<std::size_t>(leading_rows(*this)),
          static_cast<std::size_t>(rows - kLastFrames), kStride};
}

std::int64_t Thinning::frame_of(std::int64_t row) const {
  const std::int64_t leading = leading_rows(*this);
  if (row < leading) return row;
  if (row >= rows - kLastFrames) return row + frames - rows;
  return leading + ((row - leading) * kStride);
}

std::int64_t Thinning::row_of(std::int64_t frame) const {
  const std::int64_t leading = leading_rows(*this);
  if (frame < leading) return frame;
  if (frame >= frames - kLastFrames) return frame + rows - frames;
  return leading + ((frame - leading) / kStride);
}

at::Tensor with_pooled_positions(const at::Tensor& positions) {
  const std::int64_t end = std::max<std::int64_t>(positions.size(0) - Thinning::kLastFrames, 0);
  const at::Tensor groups =
      positions.slice(0, end % kStride, end).unflatten(0, {end / kStride, kStride});
  return at::cat({positions, groups.mean(1)});
}

at::Tensor expand_thinned(const Context& context, const at::Tensor& batch,
                          std::span<const std::int64_t> lengths, std::int64_t frames) {
  if (std::ranges::min(lengths) == frames) return batch;
  return gather(
      context, batch, std::ssize(lengths), frames, [&](std::int64_t i, std::int64_t frame) {
        if (frame < lengths[i]) return frame;
        return leading_rows({lengths[i], frames}) + ((frame - lengths[i]) / (kStride - 1));
      });
}

at::Tensor thinned_key_mask(const Context& context, std::span<const std::int64_t> lengths,
                            std::int64_t frames, std::int64_t keys) {
  const at::Tensor biases =
      context.upload_rows(std::ssize(lengths), keys, [&](std::size_t i, std::span<float> row) {
        const auto [begin, end, times] = Thinning{lengths[i], frames}.repeated();
        std::ranges::fill(row, 0);
        std::ranges::fill(row.subspan(begin, end - begin), std::log(times));
        std::ranges::fill(row.subspan(lengths[i]), kMaskedScore);
        return row;
      });
  const std::array<std::int64_t, 4> shape{std::ssize(lengths), 1, 1, keys};
  return empty_mask(context, shape).copy_(biases.view(shape));
}

ThinnedBatch::ThinnedBatch(const Context& context, std::vector<std::int64_t> lengths,
                           std::int64_t frames)
    : lengths_(std::move(lengths)),
      frames_(frames),
      longest_(std::ranges::max(lengths_)),
      is_whole_(std::ranges::min(lengths_) == frames),
      is_expanded_(is_quicker_expanded(context, longest_, frames)) {
  if (context.cpu() != nullptr) {
    padding_.repeated = Thinning{longest_, frames}.repeated();
  } else if (!is_whole_ && !is_expanded_) {
    padding_.keys = thinned_key_mask(context, lengths_, frames, longest_);
  }
}

at::Tensor ThinnedBatch::input(const Context& context, const at::Tensor& embedded,
                               const at::Tensor& positions) const {
  if (is_whole_) return embedded.add_(positions.narrow(0, 0, frames_));
  const auto lay_out = [&](const at::Tensor& source, const auto& pick) {
    return gather(context, source, std::ssize(lengths_), is_expanded_ ? frames_ : longest_,
                  [&](std::int64_t i, std::int64_t step) {
                    const Thinning own{lengths_[i], frames_};
                    return pick(own,
                                is_expanded_ ? own.row_of(step) : std::min(step, own.rows - 1));
                  });
  };
  const auto from_end = [&](Thinning own, std::int64_t row) {
    return row < own.rows - Thinning::kLastFrames ? row : row + longest_ - own.rows;
  };
  const auto position = [&](Thinning own, std::int64_t row) {
    const bool is_pooled = row >= leading_rows(own) && row < own.rows - Thinning::kLastFrames;
    return is_pooled ? frames_ + (own.frame_of(row) / kStride) : own.frame_of(row);
  };
  const bool is_laid_out = lengths_.size() == 1 && !is_expanded_;
  return (is_laid_out ? embedded : lay_out(embedded, from_end)).add_(lay_out(positions, position));
}

at::Tensor ThinnedBatch::output(const Context& context, const at::Tensor& states) const {
  if (is_whole_ || !is_expanded_) return states;
  return gather(context, states, std::ssize(lengths_), longest_,
                [&](std::int64_t i, std::int64_t row) {
                  return Thinning{lengths_[i], frames_}.frame_of(std::min(row, lengths_[i] - 1));
                });
}

}  // namespace pinna::nn

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/context.hpp"
#include "search/query.hpp"

namespace pinna::nn {

/// The top `count` tokens in each frame of a batch, best first, with their log-probabilities. They
/// are downloaded asynchronously in one transfer, and only `of` waits for it.
class BestTokens {
 public:
  /// `logits` is [window, frame, token].
  BestTokens(const Context& context, const at::Tensor& logits, std::int64_t count);

  /// The top `count` tokens in each of a window's first `frames` frames.
  [[nodiscard]] std::vector<search::Candidate> of(std::int64_t window, std::int64_t frames,
                                                  std::int64_t count) const;

 private:
  PendingDownload found_;  // [window, frame, rank, token or log-probability]
};

/// The log-probabilities, in f32, at the given flat indices into `logits`, [row, token].
at::Tensor logprobs_at(const Context& context, const at::Tensor& logits,
                       std::span<const std::int64_t> places);

}  // namespace pinna::nn

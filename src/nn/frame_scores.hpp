#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/context.hpp"
#include "search/query.hpp"

namespace pinna::nn {

/// The `count` likeliest tokens in each frame of a batch, the best first, with log-probabilities.
/// They leave a device in one download, which only `of` waits for.
class BestTokens {
 public:
  /// `logits` is [window, frame, token].
  BestTokens(const Context& context, const at::Tensor& logits, std::int64_t count);

  /// The first `count` of them, for each of a window's first `frames`.
  [[nodiscard]] std::vector<search::Candidate> of(std::int64_t window, std::int64_t frames,
                                                  std::int64_t count) const;

 private:
  PendingDownload found_;  // [window, frame, rank, token or log-probability]
};

/// The log-probabilities in f32 at these places of `logits`, which are counted across its rows.
at::Tensor logprobs_at(const Context& context, const at::Tensor& logits,
                       std::span<const std::int64_t> places);

}  // namespace pinna::nn

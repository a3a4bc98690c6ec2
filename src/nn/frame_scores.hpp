#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/context.hpp"
#include "search/query.hpp"

namespace pinna::nn {

/// The `count` likeliest tokens for each row of `logits`, the best first, with log-probabilities.
std::vector<search::Candidate> best_tokens(const Context& context, const at::Tensor& logits,
                                           std::int64_t count);

/// The log-probabilities at these places of `logits`, which are counted across its rows.
std::vector<float> logprobs_at(const Context& context, const at::Tensor& logits,
                               std::span<const std::int64_t> places);

}  // namespace pinna::nn

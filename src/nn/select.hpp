#pragma once

#include <span>
#include <vector>

#include "nn/context.hpp"
#include "search/query.hpp"

namespace pinna::nn {

/// Answers one query for each row of `logits`, which it overwrites. Only the answers are
/// downloaded.
std::vector<search::Answer> answer(const Context& context, const at::Tensor& logits,
                                   std::span<const search::Query> queries);

}  // namespace pinna::nn

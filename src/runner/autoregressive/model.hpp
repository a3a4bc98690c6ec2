#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "inference/model.hpp"
#include "nn/cache_shape.hpp"
#include "nn/transformer_decoder.hpp"
#include "search/autoregressive/window_search.hpp"

namespace pinna::runner {

/// What a family with a transformer decoder supplies. The runner adds the KV cache, the batching
/// and the graphs.
struct AutoregressiveModel {
  nn::TransformerDecoder network;
  nn::CacheShape cache;
  std::int64_t vocabulary = 0;
  /// The widest that the two ranges of a search's queries can be.
  std::array<search::TokenRange, 2> ranges = {};
  /// A feed of up to this many tokens shares steps with other windows. A longer one is a prompt,
  /// which is prefilled on its own.
  std::int64_t max_unprefilled_tokens = 1;
  /// The (layer, head) of each cross-attention head that is used for word timestamps.
  std::vector<std::pair<std::int64_t, std::int64_t>> alignment_heads = {};
  /// The window outlives its search.
  std::function<std::unique_ptr<search::WindowSearch>(const inference::Window&)> start_search;
};

}  // namespace pinna::runner

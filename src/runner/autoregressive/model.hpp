#pragma once

#include <utility>
#include <vector>

#include "nn/cache_shape.hpp"
#include "nn/transformer_decoder.hpp"
#include "runner/generation_settings.hpp"
#include "search/autoregressive/rules.hpp"

namespace pinna::runner {

/// What a family with a transformer decoder supplies. The runner adds the KV cache, the batching
/// and the graphs.
struct AutoregressiveModel {
  nn::TransformerDecoder network;
  nn::CacheShape cache;
  std::int64_t vocabulary = 0;
  const search::DecoderRules& rules;
  /// The widest that the two ranges of a search's queries can be.
  std::array<search::TokenRange, 2> ranges = {rules.text, rules.controls};
  /// A feed of up to this many tokens shares steps with other windows. A longer one is a prompt,
  /// which is prefilled on its own.
  std::int64_t max_unprefilled_tokens = 1;
  AlignmentHeads alignment_heads = {};
  /// Without cross-attention, the encoder's longest output. Feeds name its rows by `frame_token`.
  std::int64_t embedded_frames = 0;
};

}  // namespace pinna::runner

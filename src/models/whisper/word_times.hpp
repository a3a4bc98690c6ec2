#pragma once

#include <cstdint>
#include <vector>

#include "models/whisper/decoder_network.hpp"
#include "search/tokens.hpp"

namespace pinna::whisper {

/// A finished window. Its text is read once more into the sequence of `place`, after `opening`.
struct Reread {
  nn::Place place;
  std::vector<std::int32_t> opening;
  double duration = 0;
};

/// Gives each token its time, from the cross-attention of the alignment heads.
void time_tokens(const nn::Context& context, const Config& config, const DecoderNetwork& network,
                 nn::DecoderCache& cache, const Reread& reread,
                 std::span<search::TimedTokens> segments);

}  // namespace pinna::whisper

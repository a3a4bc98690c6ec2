#pragma once

#include <functional>
#include <span>

#include "nn/decoder_shape.hpp"
#include "nn/transformer_decoder.hpp"
#include "runner/causal_lm/token_tree.hpp"

namespace pinna::runner {

/// The maximum number of rows whose logits are held at once.
inline constexpr std::int64_t kLogitRows = 96;

/// Scores one padded batch. The function that it returns waits, and sets every node's
/// log-probability.
[[nodiscard]] std::function<void()> score_trees(const nn::Context& context,
                                                const nn::TransformerDecoder& decoder,
                                                const nn::DecoderShape& shape,
                                                std::span<TokenTree> trees);

}  // namespace pinna::runner

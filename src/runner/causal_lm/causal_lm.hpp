#pragma once

#include "nn/decoder_shape.hpp"
#include "nn/transformer_decoder.hpp"
#include "nn/weights.hpp"
#include "runner/language_model.hpp"

namespace pinna::runner {

using LoadDecoder = std::function<nn::TransformerDecoder(const nn::Weights&)>;

/// A decoder-only language model with a byte-level tokenizer, from a Hugging Face folder.
std::unique_ptr<LanguageModel> open_causal_lm(const std::filesystem::path& folder,
                                              const nn::DecoderShape& shape, LoadDecoder load);

}  // namespace pinna::runner

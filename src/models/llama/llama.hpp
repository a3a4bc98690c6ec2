// Llama's decoder, and the variants of it in Qwen2 and Qwen3.

#pragma once

#include "base/json_file.hpp"
#include "runner/causal_lm/causal_lm.hpp"

namespace pinna::llama {

struct Shape : nn::DecoderShape {
  /// Only the first `most_positions` positions are ever used.
  Shape(const JsonFile& config, std::int64_t most_positions);

  double epsilon = 0;
  double rotary_base = 0;
  bool has_qkv_bias = false;
  bool has_head_norms = false;  ///< An RMSNorm on each head's queries and keys.
};

/// `body` names the decoder within the checkpoint, beside "lm_head".
nn::TransformerDecoder load(const Shape& shape, const std::string& body, const nn::Weights& root);

std::unique_ptr<runner::LanguageModel> open(const std::filesystem::path& folder);

}  // namespace pinna::llama

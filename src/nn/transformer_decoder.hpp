#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "nn/embedding.hpp"
#include "nn/feed_forward.hpp"
#include "nn/lm_head.hpp"
#include "nn/rotary.hpp"

namespace pinna::nn {

/// A pre-norm decoder layer.
struct DecoderLayer {
  struct CrossAttention {
    LayerNorm norm;
    Linear query;
    Linear keys_values;
    Linear output;
  };

  LayerNorm attention_norm;
  /// Where query heads share keys, their order is [member of a group][key head].
  Linear qkv;
  std::optional<Rotary> rotary = {};
  Linear attention_output;
  std::optional<CrossAttention> cross = {};  ///< Absent in a decoder-only model.
  LayerNorm feed_forward_norm;
  FeedForward feed_forward;
};

/// The weights and arithmetic of a transformer decoder. It holds no state: the caller supplies the
/// attention, and with it the KV cache, the mask and the layout of the heads.
struct TransformerDecoder {
  /// Maps one layer's projections to the attention's output, [..., width].
  using Attend = std::function<at::Tensor(std::int64_t layer, const at::Tensor& projections)>;

  /// Both arguments hold 64-bit integers. Returns [rows, width].
  [[nodiscard]] at::Tensor embed(const Context& context, const at::Tensor& token_ids,
                                 const at::Tensor& position_ids) const;

  /// Runs the layers, and returns the input of `head`. `self_attention` is given the queries, keys
  /// and values side by side, and `cross_attention` the queries.
  at::Tensor operator()(const Context& context, at::Tensor x, const at::Tensor& position_ids,
                        const Attend& self_attention, const Attend& cross_attention = {}) const;

  /// Projects the encoder's output for each layer with cross-attention, one layer at a time.
  void project_encoder_output(
      const Context& context, const at::Tensor& states,
      const std::function<void(std::int64_t layer, const at::Tensor& keys_values)>& store) const;

  [[nodiscard]] bool is_rotary() const { return layers.front().rotary.has_value(); }

  LmHead head;
  Embedding tokens;
  /// Added to the tokens, or else the `rotary_table` of layers that have a `rotary`.
  Embedding positions;
  std::optional<LayerNorm> embedding_norm = {};
  std::vector<DecoderLayer> layers = {};
};

}  // namespace pinna::nn

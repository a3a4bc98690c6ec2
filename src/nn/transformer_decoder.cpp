#include "nn/transformer_decoder.hpp"

namespace pinna::nn {

at::Tensor TransformerDecoder::embed(const Context& context, const at::Tensor& token_ids,
                                     const at::Tensor& position_ids) const {
  const at::Tensor x = tokens(context, token_ids);
  if (!is_rotary()) x.add_(positions(context, position_ids));
  return embedding_norm ? (*embedding_norm)(context, x) : x;
}

at::Tensor TransformerDecoder::operator()(const Context& context, at::Tensor x,
                                          const at::Tensor& position_ids,
                                          const Attend& self_attention,
                                          const Attend& cross_attention) const {
  const at::Tensor turns = is_rotary() ? positions(context, position_ids) : at::Tensor();
  for (std::int64_t i = 0; i < std::ssize(layers); ++i) {
    const DecoderLayer& layer = layers[i];
    const at::Tensor qkv = layer.qkv(context, x, {.norm = &layer.attention_norm});
    if (layer.rotary) (*layer.rotary)(context, qkv, turns);
    x = layer.attention_output(context, self_attention(i, qkv), {.residual = &x});
    if (const auto& cross = layer.cross) {
      const at::Tensor queries = cross->query(context, x, {.norm = &cross->norm});
      x = cross->output(context, cross_attention(i, queries), {.residual = &x});
    }
    x = layer.feed_forward(context, x, &layer.feed_forward_norm);
  }
  return x;
}

void TransformerDecoder::project_encoder_output(
    const Context& context, const at::Tensor& states,
    const std::function<void(std::int64_t, const at::Tensor&)>& store) const {
  for (std::int64_t i = 0; i < std::ssize(layers); ++i) {
    if (const auto& cross = layers[i].cross) store(i, cross->keys_values(context, states));
  }
}

}  // namespace pinna::nn

#include "models/canary/decoder.hpp"

#include <cmath>

namespace pinna::canary {
namespace {

constexpr double kEpsilon = 1e-5;

nn::DecoderLayer load_layer(const nn::DecoderShape& shape, const nn::Weights& layer) {
  const std::int64_t width = shape.width;
  const auto norm = [&](const char* name) { return (layer / name).layer_norm(width, kEpsilon); };
  const nn::Weights cross = layer / "encoder_attn";
  return {.attention_norm = norm("input_layernorm"),
          .qkv = (layer / "self_attn").fused({{"q_proj"}, {"k_proj"}, {"v_proj"}}, width),
          .attention_output = (layer / "self_attn.o_proj").linear(width, width),
          .cross = {{.norm = norm("post_attention_layernorm"),
                     .query = (cross / "q_proj").linear(width, width),
                     .keys_values = cross.fused({{"k_proj"}, {"v_proj"}}, width),
                     .output = (cross / "o_proj").linear(width, width)}},
          .feed_forward_norm = norm("final_layernorm"),
          .feed_forward = {(layer / "mlp.fc1").linear(shape.hidden, width),
                           (layer / "mlp.fc2").linear(width, shape.hidden), nn::Activation::relu}};
}

nn::Matrix position_table(const nn::DecoderShape& shape) {
  const auto width = static_cast<double>(shape.width);
  return nn::scaled(nn::sinusoids(shape.positions, shape.width, std::pow(1e4, (width - 2) / width)),
                    static_cast<float>(1 / std::sqrt(width)));
}

}  // namespace

runner::AutoregressiveModel load_decoder(const Config& config, const nn::Weights& weights) {
  const nn::Context& context = weights.context();
  const nn::DecoderShape& shape = config.decoder;
  const nn::Weights body = weights / "model.decoder";
  const nn::TokenTables tables = weights.token_tables(
      kTokenTables[0], kTokenTables[1], {shape.vocabulary, shape.width}, shape.is_tied);
  nn::LmHead head(context, (body / "norm").layer_norm(shape.width, kEpsilon), tables.output,
                  weights.values("proj_out.bias", {shape.vocabulary}));
  nn::Embedding tokens = tables.embedding(context, head);
  nn::TransformerDecoder network{std::move(head),
                                 std::move(tokens),
                                 {context, position_table(shape)},
                                 (body / "embedding_layernorm").layer_norm(shape.width, kEpsilon)};
  for (std::int64_t i = 0; i < shape.layers; ++i)
    network.layers.push_back(load_layer(shape, body / "layers" / i));
  return {.network = std::move(network),
          .cache = shape.cache(context.aligned(static_cast<std::int64_t>(config.prompt.frames))),
          .vocabulary = shape.vocabulary,
          .rules = config.prompt,
          .max_unprefilled_tokens = Prompt::kLength,
          .alignment_heads = config.alignment_heads};
}

}  // namespace pinna::canary

#include "models/whisper/decoder.hpp"

namespace pinna::whisper {
namespace {

nn::DecoderLayer load_decoder_layer(const Config& config, const nn::Weights& layer) {
  const std::int64_t width = config.width;
  const auto norm = [&](const char* name) {
    return (layer / name).layer_norm(width, kNormEpsilon);
  };
  const nn::Weights cross = layer / "encoder_attn";
  return {.attention_norm = norm("self_attn_layer_norm"),
          .qkv = (layer / "self_attn").fused({{"q_proj"}, {"k_proj", false}, {"v_proj"}}, width),
          .attention_output = (layer / "self_attn.out_proj").linear(width, width),
          .cross = {{.norm = norm("encoder_attn_layer_norm"),
                     .query = (cross / "q_proj").linear(width, width),
                     .keys_values = cross.fused({{"k_proj", false}, {"v_proj"}}, width),
                     .output = (cross / "out_proj").linear(width, width)}},
          .feed_forward_norm = norm("final_layer_norm"),
          .feed_forward = {(layer / "fc1").linear(config.decoder.hidden, width),
                           (layer / "fc2").linear(width, config.decoder.hidden)}};
}

nn::TransformerDecoder load_network(const Config& config, const nn::Weights& weights) {
  const nn::Context& context = weights.context();
  const nn::Weights body = weights / "model.decoder";
  const nn::TokenTables tables = weights.token_tables(
      kTokenTable, kOutputTable, {config.vocabulary, config.width}, config.tied_output);
  nn::LmHead head(context, (body / "layer_norm").layer_norm(config.width, kNormEpsilon),
                  tables.output);
  nn::Embedding tokens = tables.embedding(context, head);
  nn::TransformerDecoder network{
      std::move(head),
      std::move(tokens),
      {context, body.matrix("embed_positions.weight", {config.positions, config.width})}};
  for (std::int64_t i = 0; i < config.decoder.layers; ++i) {
    network.layers.push_back(load_decoder_layer(config, body / "layers" / i));
  }
  return network;
}

}  // namespace

runner::AutoregressiveModel load_decoder(const Config& config, const nn::Weights& weights) {
  return {.network = load_network(config, weights),
          .cache = {.layers = config.decoder.layers,
                    .heads = config.decoder.heads,
                    .width = config.width,
                    .tokens = config.positions,
                    .frames = config.frames,
                    .is_thinned = true},
          .vocabulary = config.vocabulary,
          .rules = config.rules,
          .ranges = {search::TokenRange{0, config.rules.end() + 1}, config.rules.timestamps},
          .max_unprefilled_tokens = kMaxSotTokens,
          .alignment_heads = config.alignment_heads};
}

}  // namespace pinna::whisper

#include "models/whisper/decoder_network.hpp"

namespace pinna::whisper {
namespace {

// Of two tied tensors, a checkpoint may hold either. If it holds both, they were trained apart.
nn::Matrix table(const Config& config, const nn::Weights& weights, const char* name) {
  if (config.tied_output && !weights.has(name)) {
    name = weights.has(kOutputTable) ? kOutputTable : kTokenTable;
  }
  return weights.matrix(name, {config.vocabulary, config.width});
}

bool has_one_table(const Config& config, const nn::Weights& weights) {
  const auto tokens = table(config, weights, kTokenTable).stored;
  const auto output = table(config, weights, kOutputTable).stored;
  return !tokens.empty() && !output.empty() && tokens[0].file == output[0].file &&
         tokens[0].offset == output[0].offset;
}

}  // namespace

DecoderNetwork::Layer DecoderNetwork::load_layer(const Config& config, const nn::Weights& layer) {
  const std::int64_t width = config.width;
  const auto norm = [&](const char* name) {
    return (layer / name).layer_norm(width, kNormEpsilon);
  };
  return {
      .self_norm = norm("self_attn_layer_norm"),
      .qkv = (layer / "self_attn").fused({{"q_proj"}, {"k_proj", false}, {"v_proj"}}, width),
      .self_output = (layer / "self_attn.out_proj").linear(width, width),
      .cross_norm = norm("encoder_attn_layer_norm"),
      .cross_query = (layer / "encoder_attn.q_proj").linear(width, width),
      .cross_keys_values = (layer / "encoder_attn").fused({{"k_proj", false}, {"v_proj"}}, width),
      .cross_output = (layer / "encoder_attn.out_proj").linear(width, width),
      .feed_forward_norm = norm("final_layer_norm"),
      .feed_forward = {(layer / "fc1").linear(config.decoder.hidden, width),
                       (layer / "fc2").linear(width, config.decoder.hidden)}};
}

DecoderNetwork::DecoderNetwork(const Config& config, const nn::Weights& weights)
    : cache_shape_{.layers = config.decoder.layers,
                   .heads = config.decoder.heads,
                   .width = config.width,
                   .tokens = config.positions,
                   .frames = config.frames},
      output_(weights.context(), table(config, weights, kOutputTable), {},
              nn::Linear::Rounding::to_8_bits),
      tokens_(weights.context(), table(config, weights, kTokenTable),
              has_one_table(config, weights) ? output_.tensor() : at::Tensor()),
      positions_(weights.context(), weights.matrix("model.decoder.embed_positions.weight",
                                                   {config.positions, config.width})),
      norm_((weights / "model.decoder.layer_norm").layer_norm(config.width, kNormEpsilon)) {
  for (std::int64_t i = 0; i < config.decoder.layers; ++i) {
    layers_.push_back(load_layer(config, weights / "model.decoder.layers" / i));
  }
}

void DecoderNetwork::set_windows(const nn::Context& context, nn::DecoderCache& cache,
                                 std::span<const std::size_t> slots,
                                 const at::Tensor& states) const {
  for (std::int64_t i = 0; i < std::ssize(layers_); ++i) {
    cache.set_cross(context, i, slots, layers_[i].cross_keys_values(context, states));
  }
}

at::Tensor DecoderNetwork::read(const nn::Context& context, nn::DecoderCache& cache,
                                const at::Tensor& tokens, const at::Tensor& positions,
                                const QueryWatcher& watch) const {
  at::Tensor x = tokens_(context, tokens).add_(positions_(context, positions));
  for (std::int64_t i = 0; i < std::ssize(layers_); ++i) {
    const Layer& layer = layers_[i];
    const at::Tensor qkv = layer.qkv(context, x, {.norm = &layer.self_norm});
    x = layer.self_output(context, cache.self_attention(context, i, qkv), {.residual = &x});
    const at::Tensor queries = layer.cross_query(context, x, {.norm = &layer.cross_norm});
    if (watch) watch(i, queries);
    x = layer.cross_output(context, cache.cross_attention(context, i, queries), {.residual = &x});
    x = layer.feed_forward(context, x, &layer.feed_forward_norm);
  }
  return x;
}

}  // namespace pinna::whisper

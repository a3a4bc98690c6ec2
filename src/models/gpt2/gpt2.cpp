#include "models/gpt2/gpt2.hpp"

#include <numeric>

#include "base/json_file.hpp"
#include "runner/causal_lm/causal_lm.hpp"

namespace pinna::gpt2 {
namespace {

struct Shape : nn::DecoderShape {
  explicit Shape(const JsonFile& file) : epsilon(file.get("layer_norm_epsilon", 1e-5)) {
    file.require("scale_attn_weights", true);
    file.require("scale_attn_by_inverse_layer_idx", false);
    vocabulary = file.size("vocab_size", 1 << 20);
    positions = file.size("n_positions", 1 << 16);
    width = file.size("n_embd", 1 << 14);
    layers = file.size("n_layer", 256);
    hidden = file.has("n_inner") ? file.size("n_inner", 1 << 16) : 4 * width;
    key_heads = file.size("n_head", width);
    head_size = width / key_heads;
    is_tied = file.get("tie_word_embeddings", true);
    if (width % key_heads != 0) file.reject("n_head", "must divide n_embd");
    if (positions < 2) file.reject("n_positions", "must be at least 2");
    if (file.get<std::string>("activation_function", "") == "gelu") {
      activation = nn::Activation::gelu;
    } else {
      file.require("activation_function", "gelu_new");
    }
  }

  double epsilon;
  nn::Activation activation = nn::Activation::gelu_tanh;
};

// GPT-2 stores linear weights transposed, as [inputs, outputs].
nn::Linear load_linear(const nn::Weights& weights, std::int64_t outputs, std::int64_t inputs) {
  return {weights.context(), nn::transposed(weights.matrix("weight", {inputs, outputs})),
          weights.values("bias", {outputs})};
}

// A few channels of the last hidden state are a hundred times as large as the others.
std::vector<std::int64_t> outlier_channels(std::span<const float> gains) {
  constexpr std::size_t kCount = 16;
  std::vector<std::int64_t> channels(gains.size());
  std::iota(channels.begin(), channels.end(), 0);
  std::ranges::stable_sort(channels, std::greater(),
                           [&](std::int64_t c) { return std::abs(gains[c]); });
  channels.resize(std::min(kCount, channels.size()));
  return channels;
}

nn::TransformerDecoder load_gpt2(const Shape& shape, const nn::Weights& root) {
  const nn::Context& context = root.context();
  const std::string prefix = root.has("wte.weight") ? "" : "transformer.";
  const nn::Weights body = prefix.empty() ? root : root / "transformer";
  const std::int64_t width = shape.width;
  const nn::TokenTables tables = root.token_tables(prefix + "wte.weight", "lm_head.weight",
                                                   {shape.vocabulary, width}, shape.is_tied);
  nn::LmHead head(context, (body / "ln_f").layer_norm(width, shape.epsilon), tables.output, {},
                  outlier_channels(body.values("ln_f.weight", {width})));
  nn::Embedding tokens = tables.embedding(context, head);
  nn::TransformerDecoder decoder{std::move(head),
                                 std::move(tokens),
                                 {context, body.matrix("wpe.weight", {shape.positions, width})}};
  for (std::int64_t i = 0; i < shape.layers; ++i) {
    const nn::Weights layer = body / "h" / i;
    decoder.layers.push_back(
        {.attention_norm = (layer / "ln_1").layer_norm(width, shape.epsilon),
         .qkv = load_linear(layer / "attn.c_attn", 3 * width, width),
         .attention_output = load_linear(layer / "attn.c_proj", width, width),
         .feed_forward_norm = (layer / "ln_2").layer_norm(width, shape.epsilon),
         .feed_forward = {load_linear(layer / "mlp.c_fc", shape.hidden, width),
                          load_linear(layer / "mlp.c_proj", width, shape.hidden),
                          shape.activation}});
  }
  return decoder;
}

}  // namespace

std::unique_ptr<runner::LanguageModel> open(const std::filesystem::path& folder) {
  const Shape shape(JsonFile(folder / "config.json"));
  return runner::open_causal_lm(folder, shape, std::bind_front(load_gpt2, shape));
}

}  // namespace pinna::gpt2

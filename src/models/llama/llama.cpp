#include "models/llama/llama.hpp"

namespace pinna::llama {
namespace {

// A checkpoint keeps the query heads of a group together. `nn::DecoderLayer` interleaves the
// groups.
std::vector<std::int64_t> query_heads(const Shape& shape) {
  std::vector<std::int64_t> heads;
  for (std::int64_t member = 0; member < shape.groups; ++member) {
    for (std::int64_t key = 0; key < shape.key_heads; ++key)
      heads.push_back((key * shape.groups) + member);
  }
  return heads;
}

// The rows of the three projections' weights, or of their biases if `row` is empty.
nn::Matrix stack_qkv(const Shape& shape, const nn::Weights& attention, const std::string& tensor,
                     hub::Shape row) {
  const auto whole = [&](const char* name, std::int64_t outputs) {
    hub::Shape size = row;
    size.insert(size.begin(), outputs);
    return (attention / name).matrix(tensor, size);
  };
  std::vector<nn::Matrix> heads;
  const auto add = [&](const nn::Matrix& matrix, std::int64_t head) {
    heads.push_back(nn::slice_rows(matrix, head * shape.head_size, shape.head_size));
  };
  const nn::Matrix queries = whole("q_proj", shape.query_width());
  for (const std::int64_t head : query_heads(shape)) add(queries, head);
  for (const nn::Matrix& matrix :
       {whole("k_proj", shape.key_width()), whole("v_proj", shape.key_width())}) {
    for (std::int64_t head = 0; head < shape.key_heads; ++head) add(matrix, head);
  }
  return nn::stack(std::move(heads));
}

nn::Linear load_output(const Shape& shape, const nn::Weights& attention) {
  std::vector<std::int64_t> columns;
  for (const std::int64_t head : query_heads(shape)) {
    for (std::int64_t i = 0; i < shape.head_size; ++i)
      columns.push_back((head * shape.head_size) + i);
  }
  return {attention.context(),
          nn::columns_of(attention.matrix("o_proj.weight", {shape.width, shape.query_width()}),
                         columns),
          {}};
}

nn::Rotary load_rotary(const Shape& shape, const nn::Weights& attention) {
  const std::int64_t queries = shape.groups * shape.key_heads;
  std::vector<float> gains;
  for (std::int64_t head = 0; shape.has_head_norms && head < queries + shape.key_heads; ++head) {
    const auto own =
        attention.values(head < queries ? "q_norm.weight" : "k_norm.weight", {shape.head_size});
    gains.insert(gains.end(), own.begin(), own.end());
  }
  return {attention.context(), queries + shape.key_heads, gains, shape.epsilon};
}

nn::DecoderLayer load_layer(const Shape& shape, const nn::Weights& layer) {
  const nn::Weights attention = layer / "self_attn";
  return {.attention_norm = (layer / "input_layernorm").rms_norm(shape.width, shape.epsilon),
          .qkv = {layer.context(), stack_qkv(shape, attention, "weight", {shape.width}),
                  shape.has_qkv_bias ? nn::read_all(stack_qkv(shape, attention, "bias", {}))
                                     : std::vector<float>()},
          .rotary = load_rotary(shape, attention),
          .attention_output = load_output(shape, attention),
          .feed_forward_norm =
              (layer / "post_attention_layernorm").rms_norm(shape.width, shape.epsilon),
          .feed_forward = {(layer / "mlp.gate_proj").linear(shape.hidden, shape.width, false),
                           (layer / "mlp.up_proj").linear(shape.hidden, shape.width, false),
                           (layer / "mlp.down_proj").linear(shape.width, shape.hidden, false),
                           nn::Activation::silu}};
}

}  // namespace

Shape::Shape(const JsonFile& config, std::int64_t most_positions)
    : epsilon(config.get("rms_norm_eps", 1e-6)) {
  config.require("hidden_act", "silu");
  for (const char* key : {"attention_bias", "mlp_bias", "use_sliding_window"})
    config.require(key, false);
  // transformers 5 gathers the settings of RoPE in one section.
  const JsonFile rope =
      config.section(config.has("rope_scaling") ? "rope_scaling" : "rope_parameters");
  for (const char* key : {"rope_type", "type"}) rope.require(key, "default");
  rotary_base = rope.get("rope_theta", config.get("rope_theta", 1e4));
  if (!(rotary_base > 1)) config.reject("rope_theta", "must be more than 1");
  const auto type = config.get<std::string>("model_type", "qwen3");
  has_qkv_bias = type == "qwen2";
  has_head_norms = type == "qwen3";
  is_gated = true;
  is_tied = config.get("tie_word_embeddings", false);
  vocabulary = config.size("vocab_size", 1 << 20);
  positions = std::min(config.size("max_position_embeddings", 1 << 30), most_positions);
  if (positions < 2) config.reject("max_position_embeddings", "must be at least 2");
  width = config.size("hidden_size", 1 << 14);
  layers = config.size("num_hidden_layers", 256);
  hidden = config.size("intermediate_size", 1 << 16);
  const std::int64_t heads = config.size("num_attention_heads", 256);
  key_heads = config.has("num_key_value_heads") ? config.size("num_key_value_heads", heads) : heads;
  if (heads % key_heads != 0)
    config.reject("num_key_value_heads", "must divide num_attention_heads");
  groups = heads / key_heads;
  head_size = config.has("head_dim") ? config.size("head_dim", 256) : width / heads;
  if (head_size == 0 || head_size % 2 != 0) config.reject("head_dim", "must be even");
}

nn::TransformerDecoder load(const Shape& shape, const std::string& body, const nn::Weights& root) {
  const nn::Context& context = root.context();
  const nn::TokenTables tables = root.token_tables(body + ".embed_tokens.weight", "lm_head.weight",
                                                   {shape.vocabulary, shape.width}, shape.is_tied);
  nn::LmHead head(context, (root / body / "norm").rms_norm(shape.width, shape.epsilon),
                  tables.output);
  nn::Embedding tokens = tables.embedding(context, head);
  nn::TransformerDecoder decoder{
      std::move(head),
      std::move(tokens),
      {context, nn::rotary_table(shape.positions, shape.head_size, shape.rotary_base)}};
  for (std::int64_t i = 0; i < shape.layers; ++i)
    decoder.layers.push_back(load_layer(shape, root / body / "layers" / i));
  return decoder;
}

std::unique_ptr<runner::LanguageModel> open(const std::filesystem::path& folder) {
  constexpr std::int64_t kLongestText = 1024;  // In tokens. A window's text is far shorter.
  const Shape shape(JsonFile(folder / "config.json"), kLongestText);
  return runner::open_causal_lm(folder, shape, std::bind_front(load, shape, "model"));
}

}  // namespace pinna::llama

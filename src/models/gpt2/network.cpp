#include "models/gpt2/network.hpp"

#include <numeric>

#include "nn/attention.hpp"
#include "nn/frame_scores.hpp"
#include "nn/mask.hpp"

namespace pinna::gpt2 {
namespace {

// GPT-2 stores linear weights transposed, as [inputs, outputs].
nn::Linear load_linear(const nn::Weights& weights, std::int64_t outputs, std::int64_t inputs) {
  return {weights.context(), nn::transposed(weights.matrix("weight", {inputs, outputs})),
          weights.values("bias", {outputs})};
}

nn::Matrix output_table(const Shape& shape, const nn::Weights& root, const nn::Weights& body) {
  const hub::Shape size{shape.vocabulary, shape.width};
  return shape.tied_output ? body.matrix("wte.weight", size) : root.matrix("lm_head.weight", size);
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
  const nn::Weights body = root.has("wte.weight") ? root : root / "transformer";
  const std::int64_t width = shape.width;
  nn::LmHead head(context, (body / "ln_f").layer_norm(width, shape.epsilon),
                  output_table(shape, root, body),
                  outlier_channels(body.values("ln_f.weight", {width})));
  nn::Embedding tokens(context, body.matrix("wte.weight", {shape.vocabulary, width}),
                       shape.tied_output ? head.table() : at::Tensor());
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

Network::Network(const Shape& shape, const nn::Weights& root)
    : heads_(shape.heads), decoder_(load_gpt2(shape, root)) {}

// Returns [tree, node, width]. A node attends to itself and its ancestors, and padding to the root.
at::Tensor Network::hidden_states(const nn::Context& context,
                                  std::span<const TokenTree> trees) const {
  std::int64_t length = 0;
  for (const TokenTree& tree : trees) length = std::max(length, std::ssize(tree.nodes));
  length = context.aligned(length);  // Mask rows must be aligned.
  std::vector<std::int64_t> tokens(trees.size() * length);
  std::vector<std::int64_t> depths(tokens.size());
  std::vector<float> hidden(tokens.size() * length, nn::kMaskedScore);
  for (std::size_t row = 0; row < tokens.size(); ++row) {
    const auto& nodes = trees[row / length].nodes;
    hidden[row * length] = 0;
    if (row % length >= nodes.size()) continue;
    tokens[row] = nodes[row % length].token;
    depths[row] = nodes[row % length].depth;
    for (std::size_t at = row % length; at != 0; at = nodes[at].parent) {
      hidden[(row * length) + at] = 0;
    }
  }
  const at::Tensor mask = context.upload(hidden).view({-1, 1, length, length});
  const auto attend = [&](std::int64_t /*layer*/, const at::Tensor& qkv) {
    const at::Tensor parts = nn::split_heads(qkv, 3, heads_);
    return nn::attend(parts[0], parts[1], parts[2], mask);
  };
  return decoder_(context,
                  decoder_.embed(context, context.upload(tokens), context.upload(depths))
                      .view({std::ssize(trees), length, -1}),
                  attend);
}

std::function<void()> Network::score(const nn::Context& context, std::span<TokenTree> trees) const {
  const at::Tensor hidden = hidden_states(context, trees);
  const std::int64_t length = hidden.size(1);
  const auto node_at = [&](std::int64_t row) -> TokenTree::Node& {
    return trees[row / length].nodes[row % length];
  };
  std::vector<std::int64_t> parents;
  for (std::int64_t tree = 0; tree < std::ssize(trees); ++tree) {
    for (std::int64_t row = tree * length; const TokenTree::Node& node : trees[tree].nodes) {
      if (!node.children.empty()) parents.push_back(row);
      ++row;
    }
  }
  // Every chunk is queued on the device before the host waits for any.
  std::vector<PendingDownload> pieces;
  std::vector<std::pair<const TokenTree::Node*, TokenTree::Node*>> edges;
  for (std::span<const std::int64_t> rest = parents; !rest.empty();) {
    const auto rows = rest.first(std::min<std::size_t>(rest.size(), kLogitRows));
    rest = rest.subspan(rows.size());
    const at::Tensor scores =
        decoder_.head(context, hidden.flatten(0, 1).index_select(0, context.upload(rows)));
    std::vector<std::int64_t> places;
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
      for (const std::size_t child : node_at(rows[i]).children) {
        edges.emplace_back(&node_at(rows[i]), &trees[rows[i] / length].nodes[child]);
        places.push_back((i * scores.size(1)) + edges.back().second->token);
      }
    }
    pieces.push_back(context.scope().start_download(nn::logprobs_at(context, scores, places)));
  }
  return [edges = std::move(edges),
          all = std::make_shared<std::vector<PendingDownload>>(std::move(pieces))] {
    if (!all->empty()) std::ignore = all->back().get();  // One wait covers all chunks.
    for (auto edge = edges.begin(); const PendingDownload& piece : *all) {
      const at::Tensor logprobs = piece.get();
      for (const float logprob : std::span(logprobs.const_data_ptr<float>(), logprobs.numel())) {
        edge->second->logprob = edge->first->logprob + logprob;
        ++edge;
      }
    }
  };
}

}  // namespace pinna::gpt2

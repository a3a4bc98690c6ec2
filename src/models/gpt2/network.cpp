#include "models/gpt2/network.hpp"

#include <numeric>

#include "nn/attention.hpp"
#include "nn/frame_scores.hpp"
#include "nn/mask.hpp"

namespace pinna::gpt2 {
namespace {

// GPT-2 stores a layer with a row for each input.
nn::Linear load_linear(const nn::Weights& weights, std::int64_t outputs, std::int64_t inputs) {
  return {weights.context(), nn::transposed(weights.matrix("weight", {inputs, outputs})),
          weights.values("bias", {outputs})};
}

nn::Matrix output_table(const Shape& shape, const nn::Weights& root, const nn::Weights& body) {
  const hub::Shape size{shape.vocabulary, shape.width};
  return shape.tied_output ? body.matrix("wte.weight", size) : root.matrix("lm_head.weight", size);
}

std::vector<std::int64_t> loudest_channels(std::span<const float> gains) {
  constexpr std::size_t kCount = 16;
  std::vector<std::int64_t> channels(gains.size());
  std::iota(channels.begin(), channels.end(), 0);
  std::ranges::stable_sort(channels, std::greater(),
                           [&](std::int64_t c) { return std::abs(gains[c]); });
  channels.resize(std::min(kCount, channels.size()));
  return channels;
}

nn::Matrix columns_of(const nn::Matrix& matrix, const std::vector<std::int64_t>& columns) {
  return {matrix.outputs, columns.size(),
          [matrix, columns](std::size_t first, std::size_t rows, float* out) {
            const std::vector<float> whole = nn::read_all(nn::slice_rows(matrix, first, rows));
            for (std::size_t at = 0; at < whole.size(); at += matrix.inputs) {
              for (const std::int64_t column : columns) *out++ = whole[at + column];
            }
          }};
}

}  // namespace

Network::Network(const Shape& shape, const nn::Weights& root)
    : Network(shape, root, root.has("wte.weight") ? root : root / "transformer") {}

Network::Network(const Shape& shape, const nn::Weights& root, const nn::Weights& body)
    : heads_(shape.heads),
      norm_((body / "ln_f").layer_norm(shape.width, shape.epsilon)),
      output_(root.context(), output_table(shape, root, body), {}, nn::Linear::Rounding::to_8_bits),
      tokens_(root.context(), body.matrix("wte.weight", {shape.vocabulary, shape.width}),
              shape.tied_output ? output_.tensor() : at::Tensor()),
      positions_(root.context(), body.matrix("wpe.weight", {shape.positions, shape.width})) {
  const std::int64_t width = shape.width;
  if (root.context().cpu() != nullptr) {
    loud_channels_ = loudest_channels(body.values("ln_f.weight", {width}));
    loud_output_.emplace(root.context(),
                         columns_of(output_table(shape, root, body), loud_channels_),
                         std::span<const float>(), nn::Linear::Rounding::forbidden);
  }
  for (std::int64_t i = 0; i < shape.layers; ++i) {
    const nn::Weights layer = body / "h" / i;
    layers_.push_back({.attention_norm = (layer / "ln_1").layer_norm(width, shape.epsilon),
                       .qkv = load_linear(layer / "attn.c_attn", 3 * width, width),
                       .attention_output = load_linear(layer / "attn.c_proj", width, width),
                       .feed_forward_norm = (layer / "ln_2").layer_norm(width, shape.epsilon),
                       .feed_forward = {load_linear(layer / "mlp.c_fc", shape.hidden, width),
                                        load_linear(layer / "mlp.c_proj", width, shape.hidden),
                                        shape.activation}});
  }
}

// [tree, node, width]. A node attends to itself and its ancestors, and padding to the root.
at::Tensor Network::hidden_states(const nn::Context& context,
                                  std::span<const TokenTree> trees) const {
  std::int64_t length = 0;
  for (const TokenTree& tree : trees) length = std::max(length, std::ssize(tree.nodes));
  length = context.aligned(length);  // As the rows of a mask must be.
  std::vector<std::int64_t> tokens(trees.size() * length);
  std::vector<std::int64_t> depths(tokens.size());
  std::vector<float> hidden(tokens.size() * length, nn::kHiddenKey);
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
  at::Tensor x = tokens_(context, context.upload(tokens))
                     .add_(positions_(context, context.upload(depths)))
                     .view({std::ssize(trees), length, -1});
  for (const Layer& layer : layers_) {
    const at::Tensor parts =
        nn::split_heads(layer.qkv(context, x, {.norm = &layer.attention_norm}), 3, heads_);
    x = layer.attention_output(context, nn::attend(parts[0], parts[1], parts[2], mask),
                               {.residual = &x});
    x = layer.feed_forward(context, x, &layer.feed_forward_norm);
  }
  return x;
}

at::Tensor Network::logits(const nn::Context& context, const at::Tensor& hidden) const {
  const at::Tensor x = norm_(context, hidden);
  if (!loud_output_) return output_(context, x);
  const at::Tensor channels = context.upload(loud_channels_);
  const at::Tensor loud = (*loud_output_)(context, x.index_select(1, channels));
  return output_(context, x.index_fill_(1, channels, 0), {.residual = &loud});
}

void Network::score(const nn::Context& context, std::span<TokenTree> trees) const {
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
  // The device is given all the pieces before the host waits for the first.
  std::vector<PendingDownload> pieces;
  std::vector<std::pair<const TokenTree::Node*, TokenTree::Node*>> edges;
  for (std::span<const std::int64_t> rest = parents; !rest.empty();) {
    const auto rows = rest.first(std::min<std::size_t>(rest.size(), kLogitRows));
    rest = rest.subspan(rows.size());
    const at::Tensor scores =
        logits(context, hidden.flatten(0, 1).index_select(0, context.upload(rows)));
    std::vector<std::int64_t> places;
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
      for (const std::size_t child : node_at(rows[i]).children) {
        edges.emplace_back(&node_at(rows[i]), &trees[rows[i] / length].nodes[child]);
        places.push_back((i * scores.size(1)) + edges.back().second->token);
      }
    }
    pieces.push_back(context.scope().start_download(nn::logprobs_at(context, scores, places)));
  }
  if (!pieces.empty()) std::ignore = pieces.back().get();  // One wait serves for all.
  for (auto edge = edges.begin(); const PendingDownload& piece : pieces) {
    const at::Tensor logprobs = piece.get();
    for (const float logprob : std::span(logprobs.const_data_ptr<float>(), logprobs.numel())) {
      edge->second->logprob = edge->first->logprob + logprob;
      ++edge;
    }
  }
}

}  // namespace pinna::gpt2

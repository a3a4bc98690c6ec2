#include "runner/causal_lm/tree_scorer.hpp"

#include "nn/attention.hpp"
#include "nn/frame_scores.hpp"
#include "nn/mask.hpp"

namespace pinna::runner {
namespace {

// Returns [tree, node, width]. A node attends to itself and its ancestors, and padding to the root.
at::Tensor hidden_states(const nn::Context& context, const nn::TransformerDecoder& decoder,
                         const nn::DecoderShape& shape, std::span<const TokenTree> trees) {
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
  const at::Tensor mask =
      nn::for_groups(context, context.upload(hidden).view({-1, 1, length, length}), shape.groups);
  const auto attend = [&](std::int64_t /*layer*/, const at::Tensor& qkv) {
    const at::Tensor parts = nn::split_heads(qkv.slice(2, shape.query_width()), 2, shape.key_heads);
    return nn::attend_in_groups(qkv.narrow(2, 0, shape.query_width()), parts[0], parts[1], mask);
  };
  const at::Tensor positions = context.upload(depths);
  const at::Tensor embedded = decoder.embed(context, context.upload(tokens), positions);
  return decoder(context, embedded.view({std::ssize(trees), length, -1}), positions, attend);
}

}  // namespace

std::function<void()> score_trees(const nn::Context& context, const nn::TransformerDecoder& decoder,
                                  const nn::DecoderShape& shape, std::span<TokenTree> trees) {
  const at::Tensor hidden = hidden_states(context, decoder, shape, trees);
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
        decoder.head(context, hidden.flatten(0, 1).index_select(0, context.upload(rows)));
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

}  // namespace pinna::runner

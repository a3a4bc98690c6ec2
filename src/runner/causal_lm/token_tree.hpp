#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace pinna::runner {

/// A prefix tree of token sequences with one start token. Shared prefixes are computed only once.
struct TokenTree {
  struct Node {
    std::int32_t token = 0;
    std::size_t parent = 0;  ///< Index of an earlier node, except in the root.
    std::int64_t depth = 0;
    std::vector<std::size_t> children = {};
    double logprob = 0;  ///< Total for the sequence that ends at this node.
  };

  explicit TokenTree(std::int32_t start) : nodes{{start}} {}

  /// Returns the node where the sequence ends.
  std::size_t add(std::span<const std::int32_t> tokens) {
    std::size_t at = 0;
    for (const std::int32_t token : tokens) {
      auto& children = nodes[at].children;
      const auto known =
          std::ranges::find(children, token, [&](std::size_t child) { return nodes[child].token; });
      const std::size_t next =
          known == children.end() ? children.emplace_back(nodes.size()) : *known;
      if (next == nodes.size()) nodes.push_back({token, at, nodes[at].depth + 1});
      at = next;
    }
    return at;
  }

  std::vector<Node> nodes;
};

}  // namespace pinna::runner

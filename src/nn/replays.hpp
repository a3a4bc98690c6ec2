#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "device/graph.hpp"
#include "nn/context.hpp"

namespace pinna::nn {

/// Runs a computation as one graph for each of its shapes.
class Replays {
 public:
  using Shape = std::vector<std::int64_t>;
  using Work = std::function<at::Tensor(const at::Tensor& numbers)>;

  /// What `work` gives for `numbers`, valid until the next call. Apart from them, all that it does
  /// must follow from `shape`.
  at::Tensor run(const Context& context, const Shape& shape, std::span<const std::int64_t> numbers,
                 const Work& work);
  /// Due whenever a tensor that `work` uses is replaced.
  void forget() { recorded_.clear(); }

 private:
  struct Recorded {
    at::Tensor numbers;
    std::unique_ptr<device::Graph> graph;
    at::Tensor output;
  };

  std::map<Shape, Recorded> recorded_;
};

}  // namespace pinna::nn

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "device/graph.hpp"
#include "nn/context.hpp"

namespace pinna::nn {

/// What all the graphs of one replica share.
struct GraphUse {
  bool is_on = false;
  /// Graphs hold memory of their own, so the last try after a lack of it goes without them.
  bool lacks_memory = false;
  bool has_warned = false;
};

/// The rows of a graph for `rows` rows, in a batch of at most `limit`: 8, 32, 128 and so on.
std::size_t row_bucket(std::size_t rows, std::size_t limit);

/// The first of `least`, 4 times that, and so on, that holds `size`.
inline std::int64_t size_bucket(std::int64_t size, std::int64_t least) {
  while (least < size) least *= 4;
  return least;
}

/// Runs a computation as one graph for each of its shapes, where the device can. A graph is used
/// only if its first replay gives what the eager run gave.
class Replays {
 public:
  using Shape = std::vector<std::int64_t>;

  explicit Replays(GraphUse& use) : use_(use) {}

  /// All that `work` launches must follow from `shape`, and it must suit `device::capture`. Its
  /// results are in `written`. Writing to any other tensor twice must be the same as writing once.
  void run(const Context& context, const Shape& shape, std::span<const at::Tensor> written,
           const std::function<void()>& work);

  /// Due whenever a tensor that `work` uses is replaced.
  void forget() { graphs_.clear(); }

 private:
  std::unique_ptr<device::Graph> try_capture(const Context& context,
                                             const std::function<void()>& work);
  void warn(const Context& context, std::string_view cause);

  GraphUse& use_;
  std::map<Shape, std::unique_ptr<device::Graph>> graphs_;
};

}  // namespace pinna::nn

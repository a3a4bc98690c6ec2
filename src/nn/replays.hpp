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

/// The state that all the device graphs (such as CUDA graphs) of one replica share.
struct GraphState {
  bool is_on = false;
  /// Graphs hold memory of their own, so the last retry after running out of memory captures none.
  bool lacks_memory = false;
  bool has_warned = false;
};

/// Rounds `rows` up to a graph's batch size: 8, 32, 128 and so on, capped at `limit`.
std::size_t row_bucket(std::size_t rows, std::size_t limit);

/// Rounds `size` up to `least` times a power of 4.
inline std::int64_t size_bucket(std::int64_t size, std::int64_t least) {
  while (least < size) least *= 4;
  return least;
}

/// Captures a computation as one graph for each shape, and replays it, if the device supports that.
/// A graph is kept only if its first replay matches the eager run.
class Replays {
 public:
  using Shape = std::vector<std::int64_t>;

  explicit Replays(GraphState& use) : use_(use) {}

  /// `shape` must determine all of `work`'s launches, and `work` must suit `device::capture`. Its
  /// results are in `written`. Its writes to any other tensor must be idempotent.
  void run(const Context& context, const Shape& shape, std::span<const at::Tensor> written,
           const std::function<void()>& work);

  /// Must be called whenever a tensor that `work` uses is replaced.
  void forget() { graphs_.clear(); }

 private:
  std::unique_ptr<device::Graph> try_capture(const Context& context,
                                             const std::function<void()>& work);
  void warn(const Context& context, std::string_view cause);

  GraphState& use_;
  std::map<Shape, std::unique_ptr<device::Graph>> graphs_;
};

}  // namespace pinna::nn

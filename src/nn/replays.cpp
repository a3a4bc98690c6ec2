#include "nn/replays.hpp"

#include <ATen/ops/isclose.h>
#include <ATen/ops/stack.h>

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "device/errors.hpp"

namespace pinna::nn {
namespace {

std::vector<at::Tensor> copies_of(std::span<const at::Tensor> tensors) {
  std::vector<at::Tensor> copies;
  for (const at::Tensor& tensor : tensors) copies.push_back(tensor.clone());
  return copies;
}

void restore(std::span<const at::Tensor> tensors, std::span<const at::Tensor> copies) {
  for (std::size_t i = 0; i < tensors.size(); ++i) tensors[i].copy_(copies[i]);
}

// The kernels are the same, but cuBLAS may sum in another order. Different token IDs never fall
// within the tolerance.
bool agree(const Context& context, std::span<const at::Tensor> actual,
           std::span<const at::Tensor> expected) {
  constexpr double kTolerance = 0.05;
  std::vector<at::Tensor> verdicts(actual.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    verdicts[i] = at::isclose(actual[i], expected[i], 0, kTolerance, /*equal_nan=*/true).all();
  }
  return context.download(at::stack(verdicts).all()).front() != 0;
}

}  // namespace

std::size_t row_bucket(std::size_t rows, std::size_t limit) {
  const std::size_t bucket = size_bucket(static_cast<std::int64_t>(rows), 8);
  return std::min(bucket, std::max(rows, limit));
}

void Replays::run(const Context& context, const Shape& shape, std::span<const at::Tensor> written,
                  const std::function<void()>& work) {
  if (!use_.is_on || !device::can_capture(context.scope().device())) return work();
  if (const auto known = graphs_.find(shape); known != graphs_.end())
    return known->second->replay();
  if (use_.lacks_memory) {
    warn(context, "there is too little memory");
    return work();
  }

  const std::vector<at::Tensor> before = copies_of(written);
  work();  // This eager run also lets libraries initialise, which a capture forbids.
  auto graph = try_capture(context, work);
  if (!graph) return;
  const std::vector<at::Tensor> expected = copies_of(written);
  restore(written, before);
  graph->replay();
  if (agree(context, written, expected)) {
    graphs_[shape] = std::move(graph);
    return;
  }
  use_.is_on = false;
  warn(context, "its first replay differs from the eager run");
  restore(written, before);
  work();
}

std::unique_ptr<device::Graph> Replays::try_capture(const Context& context,
                                                    const std::function<void()>& work) {
  const auto capture = [&] {
    return device::capture(context.scope(),
                           graphs_.empty() ? nullptr : graphs_.begin()->second.get(), work);
  };
  try {
    try {
      return capture();
    } catch (const c10::OutOfMemoryError&) {
      context.scope().release_cache();  // The allocator cannot do this during a capture.
      return capture();
    }
  } catch (...) {
    const Error error = device::current_error_on(context.scope().device());
    if (error.code() == ErrorCode::out_of_memory) throw;
    use_.is_on = false;
    warn(context, error.what());
    return nullptr;
  }
}

void Replays::warn(const Context& context, std::string_view cause) {
  if (std::exchange(use_.has_warned, true)) return;
  log(LogLevel::warning, "a graph cannot be used on ", context.scope().device().name(), " (", cause,
      "); going on without graphs, which is slower");
}

}  // namespace pinna::nn

#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

namespace pinna::sim {

/// Whether this thread is capturing a graph.
bool capturing();

/// Adds work to that graph, in place of running it. It must refer to memory by address alone, as a
/// GPU's graph does.
void record(std::function<void()> work);

/// Keeps a tensor's memory for that graph, if there is one.
void keep_for_graph(const at::Tensor& tensor);

}  // namespace pinna::sim

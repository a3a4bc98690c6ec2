#pragma once

// The null CUDA runtime stands in for CUDA, cuBLAS, cuDNN and NVML, so that LibTorch's real CUDA
// code runs with no GPU. docs/testing-devices.md describes it. These functions are for tests that
// link it.

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace pinna::null_cuda {

struct Counts {
  std::size_t launches = 0;     ///< Kernels, with those that graphs replay.
  std::size_t bytes_moved = 0;  ///< That their operators must read and write.
  std::size_t plans = 0;        ///< Of cuDNN's attention, which compiles each.
  std::size_t graph_captures = 0;
  std::size_t graph_launches = 0;
  std::size_t misaligned_products = 0;  ///< With a matrix or row that is not aligned to 16 bytes.
  std::size_t pageable_copies = 0;
  std::size_t waits = 0;
  std::size_t allocations = 0;  ///< Of device memory, pinned memory, graphs and libraries' handles.
};

struct Report {
  std::vector<std::string> violations;
  std::vector<int> contexts;
  Counts counts;
};

Report report();

/// A call of an ATen operator that launched kernels itself.
struct Operator {
  std::string name;
  std::size_t launches = 0;
  std::size_t bytes = 0;
  double flops = 0;  ///< Of a matrix product or attention, and otherwise 0.
  bool is_f32 = false;
};

/// Returns the operators that `work` calls on this thread. They compute nothing, so that large
/// shapes take no time. An inner trace keeps its operators to itself.
std::vector<Operator> trace(const std::function<void()>& work);

/// Forgets the counts, the violations and the faults. Contexts stay, as they do on a GPU.
void reset();

/// Fails one of `Counts::allocations`, the next if `count` is 1. Where that is device memory, the
/// retry that LibTorch makes after flushing its cache fails too.
void fail_allocation(std::size_t count);

/// Makes CUDA invalidate the next capture at its first launch.
void spoil_next_capture();

/// Of every device.
void set_capacity(std::size_t bytes);

}  // namespace pinna::null_cuda

#pragma once

// The simulated accelerator: a LibTorch backend named "sim", of several devices in host memory.
// docs/testing-devices.md describes it. These functions are for tests that link it.

#include <cstddef>

#pragma GCC visibility push(default)
namespace pinna::sim {

struct Report {
  bool touched = false;
  std::size_t peak_bytes = 0;
  std::size_t live_bytes = 0;
  std::size_t reserved_bytes = 0;
  std::size_t out_of_memory = 0;
  std::size_t allocations = 0;
  std::size_t operators = 0;  ///< Launched one by one. Copies count, and views do not.
  std::size_t graph_launches = 0;
  std::size_t graph_captures = 0;
  std::size_t synchronizations = 0;
  std::size_t uploaded_bytes = 0;
  std::size_t downloaded_bytes = 0;
  std::size_t planned_shapes = 0;  ///< The distinct ones of convolutions.
  std::size_t unpinned_uploads = 0;
  std::size_t unpinned_downloads = 0;
  std::size_t operators_on_default_stream = 0;
  std::size_t streams = 0;  ///< Taken from the pool.
};

Report report(int device);

/// Forgets the counts, the peaks and the faults, and restores the capacities.
void reset();

void set_capacity(int device, std::size_t bytes);

/// Makes a device report all its memory as free, as when another program takes it just afterwards.
void overstate_free_memory(int device);

enum class GraphFault {
  none,
  cannot_capture,
  loses_work,  ///< A replay leaves out much of what was captured.
  no_memory,   ///< To instantiate a graph.
};

void spoil_graphs(int device, GraphFault fault);

/// Makes attention give NaN where its mask has a whole tile of 128 keys at `level` or below.
void spoil_masked_tiles(int device, float level);

/// Fails one allocation: the next if `count` is 1.
void fail_allocation(int device, std::size_t count);

/// From that allocation on, everything fails on the device, even making it current.
void break_at_allocation(int device, std::size_t count);

}  // namespace pinna::sim
#pragma GCC visibility pop

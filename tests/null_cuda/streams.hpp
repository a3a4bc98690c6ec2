#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <thread>
#include <vector>

// CUDA's headers leave these types to the runtime.

struct CUgraph_st {
  unsigned long long id = 0;
  std::size_t nodes = 0;
  std::vector<std::function<void()>> work = {};
};

/// Work on the device is done at once. A copy to or from pinned memory ends only when the host has
/// waited for it, which is the latest that CUDA allows.
struct CUstream_st {
  struct Transfer {
    std::uint64_t position;
    std::function<void()> finish;
  };

  int device = 0;
  std::uint64_t queued = 0;
  std::uint64_t reached = 0;
  std::deque<Transfer> transfers = {};
  CUgraph_st* graph = nullptr;  ///< This and the next three describe a capture.
  bool is_spoilt = false;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::thread::id owner = {};
};

namespace pinna::null_cuda {

/// A null handle is the current device's default stream.
CUstream_st& stream_of(cudaStream_t handle);

/// Ends the stream's transfers up to that position.
void reach(CUstream_st& stream, std::uint64_t position);
void reach_all_on(int device);

/// Counts one launch, which does nothing.
cudaError_t enqueue(cudaStream_t handle);

/// Invalidates the stream's capture, for a call that a capture forbids.
cudaError_t spoil(CUstream_st& stream, const char* call);
/// The same for any capture that forbids this thread a call that may synchronise.
cudaError_t check_no_capture(const char* call);

/// The graph that this thread is capturing, or 0.
unsigned long long capturing();
/// Runs `work` now, or at each replay of that graph.
void run_or_record(std::function<void()> work);

}  // namespace pinna::null_cuda

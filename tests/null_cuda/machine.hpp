// The state that the stand-ins for NVIDIA's libraries share.

#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstdint>
#include <mutex>
#include <set>
#include <string>

#include "null_cuda/null_cuda.hpp"

namespace pinna::null_cuda {

inline constexpr int kMostDevices = 16;

struct GpuModel {
  const char* name;
  int capability;  ///< 75 is the compute capability 7.5.
  int multiprocessors;
  int threads_per_multiprocessor;
  int shared_bytes;  ///< The most that a block may ask for.
  std::size_t mebibytes;
};

struct Card {
  bool has_context = false;
  std::size_t used_bytes = 0;
};

struct Machine {
  std::recursive_mutex mutex;
  GpuModel gpu{};
  int devices = 0;
  std::size_t capacity = 0;
  std::array<Card, kMostDevices> cards;
  Counts counts;
  std::set<std::string> violations;
  std::size_t failing_allocation = 0;
  bool spoils_capture = false;
};

Machine& machine();

/// What CUDA keeps for each thread.
struct ThreadState {
  int device = 0;
  bool is_bound = false;  ///< To that device's context.
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
};

ThreadState& thread_state();

using Lock = std::unique_lock<std::recursive_mutex>;

/// Begins a call that needs a context. That creates one on the thread's current device.
[[nodiscard]] Lock enter_context();

/// Returns `error`, which is also the thread's last error from now on.
cudaError_t fail(cudaError_t error);

/// Records and prints a breach of CUDA's rules.
void violation(const std::string& what);

void count(std::size_t Counts::* counter, std::size_t amount = 1);

/// Counts an allocation, and says whether it is the one that is to fail.
bool allocation_fails();

}  // namespace pinna::null_cuda

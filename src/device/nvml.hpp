// Queries NVIDIA's driver through NVML, which creates no context and needs no CUDA build.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace pinna::device {

struct NvidiaGpu {
  std::string name;
  int capability = 0;  ///< The compute capability: 75 is 7.5, and 0 is unknown.
  std::optional<std::size_t> free_bytes = {};
  std::optional<std::size_t> total_bytes = {};
};

struct NvidiaDriver {
  int cuda_version = 0;  ///< The newest CUDA version supported: 12040 is 12.4.
  std::vector<NvidiaGpu> gpus = {};
};

/// Lists no GPUs if no driver is installed.
NvidiaDriver nvidia_driver();

/// Finds a GPU or MIG slice by CUDA's UUID for it (without a prefix), since CUDA and NVML number
/// devices differently. `total_bytes` is CUDA's figure, used if NVML finds only a slice's parent.
std::optional<NvidiaGpu> find_nvidia_gpu(const std::string& uuid, std::size_t total_bytes);

}  // namespace pinna::device

// What only a CUDA build knows. Any other links no_cuda.cpp. None of it creates a context.

#pragma once

#include <optional>

#include "device/nvml.hpp"

namespace pinna::device {

/// Of this build: 13000 is 13.0.
std::optional<int> cuda_version();

/// What the linked LibTorch says of its build, with the architectures that it has kernels for.
std::string cuda_build_flags();

/// The device that CUDA gives this index.
NvidiaGpu cuda_gpu(int index);

}  // namespace pinna::device

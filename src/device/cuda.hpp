// CUDA queries, none of which creates a context. A build without CUDA links no_cuda.cpp instead.

#pragma once

#include <optional>

#include "device/nvml.hpp"

namespace pinna::device {

/// The CUDA version of this build (13000 is 13.0), or nullopt without CUDA.
std::optional<int> cuda_version();

/// The linked LibTorch's build configuration, which lists the architectures it has kernels for.
std::string cuda_build_flags();

/// The GPU with this CUDA device index.
NvidiaGpu cuda_gpu(int index);

}  // namespace pinna::device

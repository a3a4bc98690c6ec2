// Explains why an NVIDIA GPU cannot be used. An empty string means that no problem was found.

#pragma once

#include <optional>
#include <string>

#include "device/nvml.hpp"
#include "pinna/options.hpp"

namespace pinna::device {

/// `flags` contains LibTorch's nvcc flags, such as "arch=compute_80,code=sm_80".
std::string why_no_kernels(const NvidiaGpu& gpu, const std::string& flags);
std::string why_precision_unsupported(Precision precision, const NvidiaGpu& gpu);

/// Why CUDA sees no device although the driver lists one. `build` is from `cuda_version`, and
/// `visible` is the value of CUDA_VISIBLE_DEVICES, or null.
std::string why_not_visible(const NvidiaDriver& driver, std::optional<int> build,
                            const char* visible);

}  // namespace pinna::device

// Which NVIDIA GPUs a build can use, and for what. A reason is empty where nothing is in the way.

#pragma once

#include <optional>
#include <string>

#include "device/nvml.hpp"
#include "pinna/options.hpp"

namespace pinna::device {

/// `flags` hold those that nvcc built LibTorch with, such as "arch=compute_80,code=sm_80".
std::string why_no_kernels(const NvidiaGpu& gpu, const std::string& flags);
std::string why_not_in(Precision precision, const NvidiaGpu& gpu);

/// For when CUDA has no device. `build` is as from `cuda_version`, and `visible` is the variable
/// CUDA_VISIBLE_DEVICES, or null.
std::string why_unseen(const NvidiaDriver& driver, std::optional<int> build, const char* visible);

}  // namespace pinna::device

#include "device/cuda.hpp"

#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/cuda/CUDAException.h>
#include <cuda_runtime_api.h>

#include <string_view>

namespace pinna::device {

std::optional<int> cuda_version() {
  return CUDART_VERSION;
}

std::string cuda_build_flags() {
  static const std::string flags = at::detail::getCUDAHooks().showConfig();
  return flags;
}

NvidiaGpu cuda_gpu(int index) {
  cudaDeviceProp properties{};
  C10_CUDA_CHECK(cudaGetDeviceProperties(&properties, index));
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string uuid;
  for (int i = 0; const char byte : properties.uuid.bytes) {
    if (i == 4 || i == 6 || i == 8 || i == 10) uuid += '-';
    const auto value = static_cast<unsigned char>(byte);
    uuid += {kDigits[value / 16], kDigits[value % 16]};
    ++i;
  }
  NvidiaGpu gpu = find_nvidia_gpu(uuid, properties.totalGlobalMem)
                      .value_or(NvidiaGpu{.name = "", .total_bytes = properties.totalGlobalMem});
  gpu.name = properties.name;
  gpu.capability = (10 * properties.major) + properties.minor;
  return gpu;
}

}  // namespace pinna::device

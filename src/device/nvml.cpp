#include "device/nvml.hpp"

#include <dlfcn.h>

#include <array>

namespace pinna::device {
namespace {

// NVML is loaded with dlopen, because it ships with the driver, and linking it would keep the
// program from starting without one. Its header ships with the CUDA toolkit, which a CPU build
// lacks, so the arguments here must have exactly the types that its functions declare.
using Handle = void*;

struct NvmlMemory {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

template <class... Arguments>
bool call(void* library, const char* name, Arguments... arguments) {
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

void* started_nvml() {
  static void* const library = [] {
    void* opened = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    return call(opened, "nvmlInit_v2") ? opened : nullptr;
  }();
  return library;
}

template <class... Arguments>
bool nvml(const char* name, Arguments... arguments) {
  return call(started_nvml(), name, arguments...);
}

NvidiaGpu read_gpu(Handle handle) {
  NvidiaGpu gpu{"NVIDIA GPU"};
  if (std::array<char, 96> name{};
      nvml("nvmlDeviceGetName", handle, name.data(), unsigned{name.size()})) {
    gpu.name = name.data();
  }
  if (int major = 0, minor = 0;
      nvml("nvmlDeviceGetCudaComputeCapability", handle, &major, &minor)) {
    gpu.capability = (10 * major) + minor;
  }
  if (NvmlMemory memory{}; nvml("nvmlDeviceGetMemoryInfo", handle, &memory)) {
    gpu.free_bytes = memory.free;
    gpu.total_bytes = memory.total;
  }
  return gpu;
}

}  // namespace

NvidiaDriver nvidia_driver() {
  NvidiaDriver driver;
  unsigned count = 0;
  if (!nvml("nvmlDeviceGetCount_v2", &count)) return driver;
  nvml("nvmlSystemGetCudaDriverVersion_v2", &driver.cuda_version);
  for (unsigned index = 0; index < count; ++index) {
    if (Handle handle = nullptr; nvml("nvmlDeviceGetHandleByIndex_v2", index, &handle)) {
      driver.gpus.push_back(read_gpu(handle));
    }
  }
  return driver;
}

std::optional<NvidiaGpu> find_nvidia_gpu(const std::string& uuid, std::size_t total_bytes) {
  Handle handle = nullptr;
  if (nvml("nvmlDeviceGetHandleByUUID", ("MIG-" + uuid).c_str(), &handle)) return read_gpu(handle);
  if (!nvml("nvmlDeviceGetHandleByUUID", ("GPU-" + uuid).c_str(), &handle)) return std::nullopt;
  NvidiaGpu gpu = read_gpu(handle);
  // If CUDA gives a MIG slice its parent's UUID, the parent's free memory does not apply.
  if (unsigned now = 0, later = 0; nvml("nvmlDeviceGetMigMode", handle, &now, &later) && now != 0) {
    gpu.free_bytes.reset();
    gpu.total_bytes = total_bytes;
  }
  return gpu;
}

}  // namespace pinna::device

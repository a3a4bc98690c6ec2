// NVML, as far as Pinna and LibTorch's messages ask it. A handle is a device's number plus 1.

#include <cstdio>
#include <cstring>
#include <string>

#include "null_cuda/machine.hpp"

namespace pinna::null_cuda {

constexpr int kNvmlNotSupported = 3;
constexpr int kNvmlNotFound = 6;

extern "C" {

int nvmlInit_v2() {
  return 0;
}

int nvmlSystemGetCudaDriverVersion_v2(int* version) {
  *version = CUDART_VERSION;
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned* devices) {
  *devices = machine().devices;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, std::uintptr_t* handle) {
  *handle = index + 1;
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, std::uintptr_t* handle) {
  const std::string name = uuid;
  if (!name.starts_with("GPU-")) return kNvmlNotFound;
  *handle = std::stoul(name.substr(name.size() - 2), nullptr, 16) + 1;
  return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* id, std::uintptr_t* handle) {
  *handle = std::stoul(std::strchr(id, ':') + 1, nullptr, 16) + 1;
  return 0;
}

int nvmlDeviceGetName(std::uintptr_t /*handle*/, char* name, unsigned size) {
  std::snprintf(name, size, "%s", machine().gpu.name);
  return 0;
}

int nvmlDeviceGetCudaComputeCapability(std::uintptr_t /*handle*/, int* major, int* minor) {
  *major = machine().gpu.capability / 10;
  *minor = machine().gpu.capability % 10;
  return 0;
}

int nvmlDeviceGetMemoryInfo(std::uintptr_t handle, std::array<unsigned long long, 3>* bytes) {
  const Lock lock(machine().mutex);
  const std::size_t total = machine().capacity;
  const std::size_t used = std::min(total, machine().cards.at(handle - 1).used_bytes);
  *bytes = {total, total - used, used};
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses(std::uintptr_t /*handle*/, unsigned* processes) {
  *processes = 0;
  return 0;
}

int nvmlDeviceGetMigMode() {
  return kNvmlNotSupported;
}

int nvmlDeviceGetNvLinkRemoteDeviceType() {
  return kNvmlNotSupported;
}

int nvmlDeviceGetNvLinkRemotePciInfo_v2() {
  return kNvmlNotSupported;
}

}  // extern "C"

}  // namespace pinna::null_cuda

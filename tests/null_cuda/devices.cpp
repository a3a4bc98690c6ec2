// What the runtime and the driver say of the devices, and their contexts.

#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>

#include "null_cuda/machine.hpp"

namespace pinna::null_cuda {
namespace {

CUcontext context_of(int device) {
  return reinterpret_cast<CUcontext>(&machine().cards.at(device));
}

CUresult missing_driver_call() {
  violation("a call to the driver that the null runtime lacks");
  return CUDA_ERROR_NOT_SUPPORTED;
}

}  // namespace

extern "C" {

cudaError_t cudaGetLastError() {
  return std::exchange(thread_state().last_error, cudaSuccess);
}

cudaError_t cudaPeekAtLastError() {
  return thread_state().last_error;
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  return cudaRuntimeGetVersion(version);
}

cudaError_t cudaGetDeviceCount(int* devices) {
  *devices = machine().devices;
  return *devices > 0 ? cudaSuccess : fail(cudaErrorNoDevice);
}

cudaError_t cudaGetDevice(int* device) {
  *device = thread_state().device;
  return cudaSuccess;
}

// Since CUDA 12, this creates the context.
cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= machine().devices) return fail(cudaErrorInvalidDevice);
  thread_state().device = device;
  const Lock lock = enter_context();
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  const Lock lock(machine().mutex);
  const GpuModel& gpu = machine().gpu;
  cudaDeviceProp& card = *properties = {};
  std::snprintf(card.name, sizeof card.name, "%s", gpu.name);
  card.uuid.bytes[15] = static_cast<char>(device);
  card.pciBusID = device;
  card.major = gpu.capability / 10;
  card.minor = gpu.capability % 10;
  card.totalGlobalMem = machine().capacity;
  card.sharedMemPerBlock = 48 << 10;
  card.sharedMemPerBlockOptin = card.sharedMemPerMultiprocessor = gpu.shared_bytes;
  card.regsPerBlock = card.regsPerMultiprocessor = 1 << 16;
  card.warpSize = 32;
  card.maxThreadsPerBlock = card.maxThreadsDim[0] = card.maxThreadsDim[1] = 1024;
  card.maxThreadsDim[2] = 64;
  card.maxThreadsPerMultiProcessor = gpu.threads_per_multiprocessor;
  card.maxGridSize[0] = INT32_MAX;
  card.maxGridSize[1] = card.maxGridSize[2] = UINT16_MAX;
  card.multiProcessorCount = gpu.multiprocessors;
  card.maxBlocksPerMultiProcessor = gpu.threads_per_multiprocessor / 64;
  card.l2CacheSize = 4 << 20;
  card.unifiedAddressing = 1;
  card.textureAlignment = 512;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  cudaDeviceProp card{};
  cudaGetDeviceProperties(&card, device);
  const std::map<cudaDeviceAttr, std::size_t> known{
      {cudaDevAttrMaxThreadsPerBlock, card.maxThreadsPerBlock},
      {cudaDevAttrMaxGridDimX, card.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, card.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, card.maxGridSize[2]},
      {cudaDevAttrMaxSharedMemoryPerBlock, card.sharedMemPerBlock},
      {cudaDevAttrWarpSize, card.warpSize},
      {cudaDevAttrMultiProcessorCount, card.multiProcessorCount},
      {cudaDevAttrMaxThreadsPerMultiProcessor, card.maxThreadsPerMultiProcessor},
      {cudaDevAttrComputeCapabilityMajor, card.major},
      {cudaDevAttrComputeCapabilityMinor, card.minor},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, card.sharedMemPerMultiprocessor},
      {cudaDevAttrMaxRegistersPerMultiprocessor, card.regsPerMultiprocessor},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, card.sharedMemPerBlockOptin},
      {cudaDevAttrMaxBlocksPerMultiprocessor, card.maxBlocksPerMultiProcessor}};
  if (!known.contains(attribute)) {
    violation("the null runtime lacks the device attribute " + std::to_string(attribute));
    return fail(cudaErrorInvalidValue);
  }
  *value = static_cast<int>(known.at(attribute));
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char* id, int size, int device) {
  std::snprintf(id, size, "0000:%02x:00.0", device);
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int /*device*/, int /*peer*/) {
  *can = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  const Lock lock = enter_context();
  *least = 0;
  *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function,
                                             unsigned /*version*/, unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* result) {
  *function = ::dlsym(RTLD_DEFAULT, name);
  if (*function == nullptr) *function = reinterpret_cast<void*>(missing_driver_call);
  if (result != nullptr) *result = cudaDriverEntryPointSuccess;
  return cudaSuccess;
}

CUresult cuDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult /*error*/, const char** text) {
  *text = "an error of the null driver";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int index) {
  *device = index;
  return CUDA_SUCCESS;
}

// This is how LibTorch asks whether a device has a context.
CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* is_active) {
  const Lock lock(machine().mutex);
  *flags = 0;
  *is_active = machine().cards.at(device).has_context ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  const Lock lock(machine().mutex);
  machine().cards.at(device).has_context = true;
  *context = context_of(device);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = thread_state().is_bound ? context_of(thread_state().device) : nullptr;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  thread_state().is_bound = context != nullptr;
  for (int device = 0; device < machine().devices; ++device) {
    if (context == context_of(device)) thread_state().device = device;
  }
  return CUDA_SUCCESS;
}

}  // extern "C"

}  // namespace pinna::null_cuda

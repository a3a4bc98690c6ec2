// Kernels are checked against the device's limits, and counted. They do nothing.

#include <cuda.h>

#include <algorithm>
#include <utility>

#include "null_cuda/machine.hpp"
#include "null_cuda/streams.hpp"

namespace pinna::null_cuda {
namespace {

constexpr unsigned kMostThreads = 1024;

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

// What <<<...>>> gave, until the kernel's stub asks for it.
Configuration& pushed() {
  thread_local Configuration last;
  return last;
}

cudaError_t launch(const Configuration& kernel) {
  constexpr unsigned kMostBlocks = 65535;
  auto [grid, block, shared_bytes, stream] = kernel;
  const unsigned threads = block.x * block.y * block.z;
  if (std::min({grid.x, grid.y, grid.z, threads}) == 0 || std::max(grid.y, grid.z) > kMostBlocks ||
      threads > kMostThreads || std::cmp_greater(shared_bytes, machine().gpu.shared_bytes)) {
    violation("a launch beyond the device's limits");
    return fail(cudaErrorInvalidConfiguration);
  }
  return enqueue(stream);
}

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* /*binary*/) {
  static void* handle = nullptr;
  return &handle;
}
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
void __cudaRegisterFunction() {}
void __cudaRegisterVar() {}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
  pushed() = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       cudaStream_t* stream) {
  *grid = pushed().grid;
  *block = pushed().block;
  *shared_bytes = pushed().shared_bytes;
  *stream = pushed().stream;
  return cudaSuccess;
}

// CUDA 13 launches through these two, and CUDA 12 through the next.
cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* /*kernel*/, dim3 grid, dim3 block, void** /*arguments*/,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return launch({grid, block, shared_bytes, stream});
}

cudaError_t cudaLaunchKernel(const void* /*function*/, dim3 grid, dim3 block, void** /*arguments*/,
                             std::size_t shared_bytes, cudaStream_t stream) {
  return launch({grid, block, shared_bytes, stream});
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* /*function*/,
                                void** /*arguments*/) {
  return launch({config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream});
}

cudaError_t cudaFuncSetAttribute(const void* /*function*/, cudaFuncAttribute /*attribute*/,
                                 int /*value*/) {
  const Lock lock = enter_context();
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*function*/) {
  const Lock lock = enter_context();
  *attributes = {};
  attributes->maxThreadsPerBlock = kMostThreads;
  attributes->ptxVersion = attributes->binaryVersion = machine().gpu.capability;
  attributes->numRegs = 32;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* /*function*/,
                                                                   int threads,
                                                                   std::size_t /*shared_bytes*/,
                                                                   unsigned /*flags*/) {
  *blocks = std::min(32, machine().gpu.threads_per_multiprocessor / threads);
  return cudaSuccess;
}

// The kernels that LibTorch compiles at run time go through the driver.

CUresult cuModuleLoadData(CUmodule* /*module*/, const void* /*image*/) {
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule /*module*/, const char* /*name*/) {
  *function = reinterpret_cast<CUfunction>(&machine());  // Any handle but null.
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction /*function*/, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** /*arguments*/, void** /*extra*/) {
  return launch({{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream}) ==
                 cudaSuccess
             ? CUDA_SUCCESS
             : CUDA_ERROR_LAUNCH_FAILED;
}

}  // extern "C"

}  // namespace pinna::null_cuda

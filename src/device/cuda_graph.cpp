#include <ATen/cuda/CUDAGraph.h>

#include "device/graph.hpp"

namespace pinna::device {

std::unique_ptr<Graph> capture_on_cuda(const std::function<void()>& work) {
  return std::make_unique<GraphOf<at::cuda::CUDAGraph>>(std::make_unique<at::cuda::CUDAGraph>(),
                                                        cudaStreamCaptureModeThreadLocal, work);
}

}  // namespace pinna::device

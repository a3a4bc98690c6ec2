#include "base/error.hpp"
#include "device/cuda.hpp"
#include "device/graph.hpp"

namespace pinna::device {

std::optional<int> cuda_version() {
  return std::nullopt;
}

std::string cuda_build_flags() {
  return {};
}

NvidiaGpu cuda_gpu(int /*index*/) {
  return {"cuda device"};
}

std::unique_ptr<Graph> capture_on_cuda(const Graph* /*neighbour*/,
                                       const std::function<void()>& /*work*/) {
  fail(ErrorCode::invalid_argument, "this build has no CUDA");
}

}  // namespace pinna::device

#include "base/error.hpp"
#include "device/cuda.hpp"
#include "device/graph.hpp"

namespace pinna::device {

void describe_cuda_device(DeviceInfo& /*info*/) {}

std::unique_ptr<Graph> capture_on_cuda(const std::function<void()>& /*work*/) {
  fail(ErrorCode::invalid_argument, "this build has no CUDA");
}

}  // namespace pinna::device

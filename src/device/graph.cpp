#include "device/graph.hpp"

#include "base/error.hpp"
#include "device/torch_device.hpp"

// Only the later versions of LibTorch can capture on other devices than CUDA's.
#if __has_include(<ATen/core/GraphImplInterface.h>)
#include <ATen/core/GraphImplInterface.h>
#define PINNA_HAS_GRAPH_REGISTRY
#endif

namespace pinna::device {

bool can_capture(const Device& device) {
#ifdef PINNA_HAS_GRAPH_REGISTRY
  if (at::has_graph_impl(to_torch(device).type())) return true;
#endif
  return device.type() == "cuda";
}

std::unique_ptr<Graph> capture([[maybe_unused]] const DeviceScope& scope,
                               const std::function<void()>& work) {
#ifdef PINNA_HAS_GRAPH_REGISTRY
  if (scope.device().type() != "cuda") {
    return std::make_unique<GraphOf<at::GraphImplInterface>>(
        at::create_graph_impl(to_torch(scope.device()).type()), at::GraphCaptureMode::ThreadLocal,
        work);
  }
#endif
  return capture_on_cuda(work);
}

}  // namespace pinna::device

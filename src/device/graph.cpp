#include "device/graph.hpp"

#include "base/error.hpp"
#include "device/torch_device.hpp"

// Only later versions of LibTorch can capture graphs on devices other than CUDA.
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

std::recursive_mutex& capture_mutex() {
  // Leaked, because a static Transcriber could otherwise outlive the mutex.
  static auto* const mutex = new std::recursive_mutex;
  return *mutex;
}

std::unique_ptr<Graph> capture([[maybe_unused]] const DeviceScope& scope, const Graph* neighbour,
                               const std::function<void()>& work) {
  const std::scoped_lock lock(capture_mutex());
#ifdef PINNA_HAS_GRAPH_REGISTRY
  if (scope.device().type() != "cuda") {
    auto graph = std::make_unique<GraphOf<at::GraphImplInterface>>(
        at::create_graph_impl(to_torch(scope.device()).type()));
    graph->record(neighbour != nullptr ? neighbour->pool() : c10::MempoolId_t(),
                  at::GraphCaptureMode::ThreadLocal, work);
    return graph;
  }
#endif
  return capture_on_cuda(neighbour, work);
}

}  // namespace pinna::device

#include <ATen/core/CachingHostAllocator.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/util/ScopeExit.h>

#include "base/log.hpp"
#include "device/graph.hpp"

// Weak, because only later versions of LibTorch define it. Only those free workspaces themselves.
namespace at::cuda {
// NOLINTNEXTLINE(readability-identifier-naming)
[[gnu::weak]] TORCH_CUDA_CPP_API void clearCublasWorkspacesForStream(cudaStream_t stream);
}  // namespace at::cuda

namespace pinna::device {
namespace {

void forget_cublas_workspace() {
  if (at::cuda::clearCublasWorkspacesForStream == nullptr) return;
  at::cuda::clearCublasWorkspacesForStream(c10::cuda::getCurrentCUDAStream());
}

void end_stray_capture() {
  cudaGraph_t stray = nullptr;
  if (cudaStreamEndCapture(c10::cuda::getCurrentCUDAStream(), &stray) == cudaSuccess) {
    std::ignore = cudaGraphDestroy(stray);
  }
}

// Wraps LibTorch's CUDA graph, to make it safe alongside other graphs and a host program.
class CudaGraph {
 public:
  void capture_begin(c10::MempoolId_t pool, cudaStreamCaptureMode mode) {
    try {
      with_cloned_generator([&] { graph_->capture_begin(pool, mode); });
    } catch (...) {
      // `capture_begin` allocates the generator's state, and undoes nothing if that fails. Later
      // LibTorch versions leave the stream capturing, and in earlier ones the graph's destructor
      // would abort the process, so the graph is leaked.
      end_stray_capture();
      std::ignore = graph_.release();
      throw;
    }
  }

  void capture_end() {
    try {
      graph_->capture_end();
    } catch (...) {
      graph_->reset();  // After LibTorch 2.13 this does the work of `abandon`, and must precede it.
      throw;
    }
  }

  void replay() { graph_->replay(); }
  [[nodiscard]] c10::MempoolId_t pool() const { return graph_->pool(); }

 private:
  // Earlier LibTorch versions mark the device's generator as capturing. Drawing a random number on
  // any other thread then throws, and does so permanently if the capture fails. Pinna draws no
  // random numbers here, so a clone of the generator takes the mark.
  template <class State = at::CUDAGeneratorState>
  static void with_cloned_generator(const std::function<void()>& begin) {
    if constexpr (requires(State state) { state.capturing_; }) {
      at::Generator generator = at::cuda::detail::getDefaultCUDAGenerator();
      const std::scoped_lock lock(generator.mutex());
      const auto restore = c10::make_scope_exit(
          [&, own = generator.graphsafe_get_state()] { generator.graphsafe_set_state(own); });
      generator.graphsafe_set_state(generator.clone());
      begin();
    } else {
      begin();
    }
  }

  std::unique_ptr<at::cuda::CUDAGraph> graph_ = std::make_unique<at::cuda::CUDAGraph>();
};

// If CUDA refuses to end a capture, LibTorch throws before notifying its allocators, which would
// keep allocating from the pool and calling into the graph. This notifies them. They throw if
// LibTorch has already done so.
void abandon(c10::MempoolId_t pool) {
  std::ignore = cudaGetLastError();
  try {
    const c10::DeviceIndex device = c10::cuda::current_device();
    c10::cuda::CUDACachingAllocator::endAllocateToPool(device, pool);
    c10::cuda::CUDACachingAllocator::releasePool(device, pool);
    [&](auto* pinned) {  // Only later LibTorch versions have pools of pinned memory.
      if constexpr (requires { pinned->end_allocate_to_pool(pool); }) {
        pinned->end_allocate_to_pool(pool);
        pinned->release_pool(pool);
      }
    }(at::getHostAllocator(at::kCUDA));
  } catch (const c10::Error& error) {
    log(LogLevel::debug, "the capture had ended: ", error.what_without_backtrace());
  }
}

}  // namespace

// LibTorch frees a stream's cuBLAS workspace when any graph of that stream is destroyed. So the
// capture allocates its own workspace, which is in the graph's pool and lives as long as the pool.
std::unique_ptr<Graph> capture_on_cuda(const Graph* neighbour, const std::function<void()>& work) {
  const c10::MempoolId_t pool =
      neighbour != nullptr ? neighbour->pool() : at::cuda::graph_pool_handle();
  auto graph = std::make_unique<GraphOf<CudaGraph>>(std::make_unique<CudaGraph>());
  forget_cublas_workspace();
  const auto leave_workspace_to_graph = c10::make_scope_exit(forget_cublas_workspace);
  try {
    graph->record(pool, cudaStreamCaptureModeThreadLocal, work);
  } catch (...) {
    abandon(pool);
    throw;
  }
  return graph;
}

}  // namespace pinna::device

#pragma once

#include <c10/core/Allocator.h>

#include <functional>
#include <memory>
#include <mutex>

#include "pinna/device.hpp"
#include "pinna/device_scope.hpp"

namespace pinna::device {

/// Device work that is captured once and then replayed in one call, such as a CUDA graph.
class Graph {
 public:
  virtual ~Graph() = default;
  virtual void replay() = 0;
  /// The memory pool of the graph's temporary tensors.
  [[nodiscard]] virtual c10::MempoolId_t pool() const = 0;
};

bool can_capture(const Device& device);

/// Captures what `work` launches, without running it. `work` must not transfer, synchronise or keep
/// a tensor that it creates, and the existing tensors that it uses must outlive the graph. The
/// scope must have its own stream, which stays usable after a failure. If a `neighbour` is given,
/// the two graphs share a memory pool, and must be replayed on the same stream.
std::unique_ptr<Graph> capture(const DeviceScope& scope, const Graph* neighbour,
                               const std::function<void()>& work);

/// Held while capturing, destroying a graph or releasing an allocator's cache. The last two change
/// LibTorch's state for all devices, which would corrupt another replica's capture.
std::recursive_mutex& capture_mutex();

/// Adapts one of LibTorch's graph classes, which have no common base, to `Graph`.
template <class Backend>
class GraphOf final : public Graph {
 public:
  explicit GraphOf(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}
  ~GraphOf() override {
    const std::scoped_lock lock(capture_mutex());
    backend_.reset();
  }
  GraphOf(const GraphOf&) = delete;
  GraphOf& operator=(const GraphOf&) = delete;

  /// `mode` should be thread-local, so that other replicas can keep running.
  template <class Mode>
  void record(c10::MempoolId_t pool, Mode mode, const std::function<void()>& work) {
    backend_->capture_begin(pool, mode);
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    try {
      backend_->capture_end();  // Also after a failure, or the stream would stay unusable.
    } catch (...) {
      if (!failure) throw;
    }
    if (failure) std::rethrow_exception(failure);
  }

  void replay() override { backend_->replay(); }
  [[nodiscard]] c10::MempoolId_t pool() const override { return backend_->pool(); }

 private:
  std::unique_ptr<Backend> backend_;
};

/// The CUDA implementation of `capture`. A build without CUDA links the stub in no_cuda.cpp.
std::unique_ptr<Graph> capture_on_cuda(const Graph* neighbour, const std::function<void()>& work);

}  // namespace pinna::device

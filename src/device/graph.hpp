#pragma once

#include <c10/core/Allocator.h>

#include <functional>
#include <memory>
#include <mutex>

#include "pinna/device.hpp"
#include "pinna/device_scope.hpp"

namespace pinna::device {

/// Device work that is recorded once, and can then be launched in one call.
class Graph {
 public:
  virtual ~Graph() = default;
  virtual void replay() = 0;
  /// Where its temporary tensors lie.
  [[nodiscard]] virtual c10::MempoolId_t pool() const = 0;
};

bool can_capture(const Device& device);

/// Records what `work` launches, without running it. `work` must transfer nothing, wait for nothing
/// and keep no tensor that it makes, and the tensors that it finds must outlive the graph. The
/// scope needs its own stream, which a failure leaves usable. The graph shares the memory of a
/// `neighbour`, so the two must be replayed on one stream.
std::unique_ptr<Graph> capture(const DeviceScope& scope, const Graph* neighbour,
                               const std::function<void()>& work);

/// Held during a capture, to destroy a graph and to release a cache. The last two change LibTorch's
/// state for all devices, which would spoil another replica's capture.
std::recursive_mutex& capture_mutex();

/// A graph of one of LibTorch's graph classes, which share no base.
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

  /// `mode` should bind the calling thread only, so that other replicas go on.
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

/// A build without CUDA links no_cuda.cpp.
std::unique_ptr<Graph> capture_on_cuda(const Graph* neighbour, const std::function<void()>& work);

}  // namespace pinna::device

#pragma once

#include <functional>
#include <memory>

#include "pinna/device.hpp"
#include "pinna/device_scope.hpp"

namespace pinna::device {

/// Device work that is recorded once, and can then be launched in one call.
class Graph {
 public:
  virtual ~Graph() = default;
  virtual void replay() = 0;
};

bool can_capture(const Device& device);

/// Records what `work` launches, without running it. `work` must transfer nothing and wait for
/// nothing, and the tensors that it finds must outlive the graph. The scope needs its own stream.
std::unique_ptr<Graph> capture(const DeviceScope& scope, const std::function<void()>& work);

/// A graph of one of LibTorch's graph classes, which share no base.
template <class Backend>
class GraphOf final : public Graph {
 public:
  /// `mode` should bind the calling thread only, so that other replicas go on.
  template <class Mode>
  GraphOf(std::unique_ptr<Backend> backend, Mode mode, const std::function<void()>& work)
      : backend_(std::move(backend)) {
    backend_->capture_begin({0, 0}, mode);
    try {
      work();
    } catch (...) {
      backend_->capture_end();  // Or the stream would stay unusable.
      throw;
    }
    backend_->capture_end();
  }

  void replay() override { backend_->replay(); }

 private:
  std::unique_ptr<Backend> backend_;
};

/// A build without CUDA links no_cuda.cpp.
std::unique_ptr<Graph> capture_on_cuda(const std::function<void()>& work);

}  // namespace pinna::device

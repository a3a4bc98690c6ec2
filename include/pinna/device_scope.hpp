#pragma once

#include <functional>
#include <memory>

#include "pinna/device.hpp"
#include "pinna/export.hpp"

namespace at {
class Tensor;
}
namespace c10 {
struct Device;
class Stream;
}  // namespace c10
namespace torch::nn {
class Module;
}

namespace pinna {

enum class Stream {
  current,  ///< The thread's current stream on the device.
  own,      ///< A stream reserved for the thread, so that its work overlaps other threads'.
};

/// A device-to-host copy in progress, from `DeviceScope::start_download`.
class PINNA_API PendingDownload {
 public:
  ~PendingDownload();
  PendingDownload(PendingDownload&& other) noexcept;
  PendingDownload& operator=(PendingDownload&& other) noexcept;

  /// Waits for the copy, but not for work queued after it, and returns a contiguous host tensor.
  [[nodiscard]] at::Tensor get() const;

 private:
  friend class DeviceScope;
  struct State;
  explicit PendingDownload(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// Pins the calling thread's LibTorch work to one device.
///
/// While the scope lives, the device and one of its streams are current, and inference mode is on.
/// All three are restored on exit, even by an exception, without touching the previously current
/// device. Nothing process-wide changes. Scopes may nest; each belongs to the thread that made it.
///
/// Every member reports a device failure as an `Error`: `out_of_memory` or `internal`.
class PINNA_API DeviceScope {
 public:
  explicit DeviceScope(const Device& device, Stream stream = Stream::current);
  ~DeviceScope();

  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  DeviceScope(DeviceScope&&) = delete;
  DeviceScope& operator=(DeviceScope&&) = delete;

  [[nodiscard]] const Device& device() const noexcept;

  /// The scope's device and stream, as LibTorch types.
  [[nodiscard]] c10::Device torch_device() const;
  [[nodiscard]] c10::Stream torch_stream() const;

  /// Moves a module's parameters and buffers to this device, and puts it in evaluation mode.
  void place(torch::nn::Module& module) const;

  /// Copies a host tensor to this device through pinned memory, so that the call need not wait for
  /// the device. On the CPU, returns the same tensor.
  [[nodiscard]] at::Tensor upload(const at::Tensor& host) const;

  /// Overwrites a contiguous tensor on this device with what `fill` writes into a host tensor of
  /// the same shape and type. That host tensor is the pinned buffer itself, which saves a copy.
  void upload_into(const at::Tensor& target,
                   const std::function<void(const at::Tensor& host)>& fill) const;

  /// Copies a tensor from this device into a contiguous host tensor, and waits for the copy. Throws
  /// `invalid_argument` for a tensor on another device.
  [[nodiscard]] at::Tensor download(const at::Tensor& tensor) const;

  /// Like `download`, but does not wait. Work that is queued afterwards may safely overwrite
  /// `tensor`.
  [[nodiscard]] PendingDownload start_download(const at::Tensor& tensor) const;

  /// Returns cached, unused memory to the system. LibTorch trims the caches of all devices of this
  /// type at once, but no context is created on any other device.
  void release_cache() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pinna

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
  current,  ///< The one that the thread was using on that device.
  own,      ///< One that is kept for the thread, so that its work overlaps other threads'.
};

/// Values on their way to the host, from `DeviceScope::start_download`.
class PINNA_API PendingDownload {
 public:
  ~PendingDownload();
  PendingDownload(PendingDownload&& other) noexcept;
  PendingDownload& operator=(PendingDownload&& other) noexcept;

  /// Waits for them, and for no work that was queued after them. They are contiguous.
  [[nodiscard]] at::Tensor get() const;

 private:
  friend class DeviceScope;
  struct State;
  explicit PendingDownload(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// Pins the calling thread's LibTorch work to one device.
///
/// While it lives, the device and a stream of it are current and inference mode is on. All three
/// are restored on exit, also on an exception, without touching the device that was current
/// before. Nothing process-wide changes. Scopes nest; each belongs to the thread that made it.
///
/// A failure of the device comes out of every member as an `Error`: `out_of_memory` or `internal`.
class PINNA_API DeviceScope {
 public:
  explicit DeviceScope(const Device& device, Stream stream = Stream::current);
  ~DeviceScope();

  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  DeviceScope(DeviceScope&&) = delete;
  DeviceScope& operator=(DeviceScope&&) = delete;

  [[nodiscard]] const Device& device() const noexcept;

  /// This device and the scope's stream, as LibTorch's own calls take them.
  [[nodiscard]] c10::Device torch_device() const;
  [[nodiscard]] c10::Stream torch_stream() const;

  /// Moves a module's parameters and buffers to this device, and puts it in evaluation mode.
  void place(torch::nn::Module& module) const;

  /// A host tensor's values on this device, staged in pinned memory so that the call need not
  /// wait for the device. On the CPU it is the same tensor.
  [[nodiscard]] at::Tensor upload(const at::Tensor& host) const;

  /// Overwrites a contiguous tensor on this device with what `fill` writes into a host tensor of
  /// the same shape and type. That is the pinned memory itself, which spares a copy.
  void upload_into(const at::Tensor& target,
                   const std::function<void(const at::Tensor& host)>& fill) const;

  /// The values of a tensor on this device, contiguous on the host and complete on return.
  /// Throws `invalid_argument` for a tensor on another device.
  [[nodiscard]] at::Tensor download(const at::Tensor& tensor) const;

  /// The same without waiting: the tensor may be overwritten by work that is queued afterwards.
  [[nodiscard]] PendingDownload start_download(const at::Tensor& tensor) const;

  /// Gives cached, unused memory back to the system. LibTorch trims the unused blocks of all
  /// devices of this type at once, but no context is created on any other.
  void release_cache() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pinna

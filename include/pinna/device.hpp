#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pinna/export.hpp"

namespace pinna {

/// A device that exists on this machine: a type that the linked LibTorch knows, and an index.
class PINNA_API Device {
 public:
  /// The CPU.
  Device() = default;

  /// Parses a name such as "cpu" or "cuda:1", without initialising any device. "cuda" means
  /// "cuda:0", never the thread's current device. Throws `invalid_argument` for a malformed name,
  /// and `device_unavailable`, listing the available devices, for one that does not exist.
  static Device parse(std::string_view name);

  [[nodiscard]] const std::string& type() const noexcept { return type_; }
  [[nodiscard]] int index() const noexcept { return index_; }
  [[nodiscard]] bool is_cpu() const noexcept { return type_ == "cpu"; }
  [[nodiscard]] std::string name() const {
    return is_cpu() ? type_ : type_ + ':' + std::to_string(index_);
  }

  friend bool operator==(const Device&, const Device&) = default;

 private:
  Device(std::string type, int index) : type_(std::move(type)), index_(index) {}

  std::string type_ = "cpu";
  int index_ = 0;
};

struct DeviceInfo {
  Device device;
  std::string description;
  /// Memory sizes, if the device reports them. The CPU's respect the container's limit.
  std::optional<std::size_t> free_bytes = {};
  std::optional<std::size_t> total_bytes = {};
};

/// Returns the CPU, followed by every accelerator. Creates no context on any of them.
PINNA_API std::vector<DeviceInfo> list_devices();

/// Returns one sentence for each reason why an NVIDIA GPU in this machine cannot be used.
PINNA_API std::vector<std::string> why_gpus_are_unused();

struct DeviceCheck {
  std::string name;
  bool passed = false;
  std::string detail;  ///< What was measured, or what went wrong.
};

/// Tests a device, with no model. Runs each kind of layer in f32 and in the device's default
/// precision, and compares the results with the CPU's in f32. Also replays a graph, and checks that
/// no other device gains a context. A device error is returned as a failed check, not thrown.
PINNA_API std::vector<DeviceCheck> check_device(const Device& device);

}  // namespace pinna

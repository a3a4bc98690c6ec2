#include "pinna/device.hpp"

#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "base/error.hpp"
#include "base/log.hpp"
#include "device/cuda.hpp"
#include "device/errors.hpp"
#include "device/gpu_support.hpp"
#include "device/memory.hpp"
#include "device/torch_device.hpp"

namespace pinna {
namespace {

struct Backend {
  std::string name;
  int devices;
};

// Counting devices creates no context.
std::vector<Backend> accelerators() {
  std::vector<Backend> backends;
  for (int i = 0; i < c10::COMPILE_TIME_MAX_DEVICE_TYPES; ++i) {
    const auto type = static_cast<c10::DeviceType>(i);
    if (type == c10::kCPU || type == c10::kMeta || !c10::impl::hasDeviceGuardImpl(type)) continue;
    backends.push_back(
        {c10::DeviceTypeName(type, true), c10::impl::getDeviceGuardImpl(type)->deviceCount()});
  }
  return backends;
}

std::string why_unusable(const Device& device) {
  if (device.type() != "cuda") return {};
  const std::string reason =
      device::why_no_kernels(device::cuda_gpu(device.index()), device::cuda_build_flags());
  return reason.empty() ? reason : concat(device.name(), " cannot be used, because ", reason);
}

}  // namespace

Device Device::parse(std::string_view name) {
  if (name == "cpu" || name == "cpu:0") return {};
  const std::string_view type = name.substr(0, name.find(':'));
  int index = 0;
  bool well_formed = !type.empty() && type.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") ==
                                          std::string_view::npos;
  if (type.size() < name.size()) {
    const char* end = name.data() + name.size();
    const auto [stop, error] = std::from_chars(name.data() + type.size() + 1, end, index);
    well_formed = well_formed && error == std::errc{} && stop == end && index >= 0;
  }
  bool known = type == "cpu" || type == "cuda" || type == "mps" || type == "xpu";
  std::vector<std::string> present{"cpu"};
  for (const auto& backend : accelerators()) {
    known = known || backend.name == type;
    if (well_formed && backend.name == type && index < backend.devices) {
      return {backend.name, index};
    }
    for (int i = 0; i < backend.devices; ++i) present.push_back(concat(backend.name, ':', i));
  }
  if (!well_formed || !known) {
    fail(ErrorCode::invalid_argument, '"', name,
         "\" is not the name of a device; present are: ", join(present));
  }
  const auto reasons = type == "cuda" ? why_gpus_are_unused() : std::vector<std::string>();
  fail(ErrorCode::device_unavailable, "the device ", name,
       " is not present; present are: ", join(present), reasons.empty() ? "" : "; ",
       join(reasons, "; "));
}

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices{device::describe(Device())};
  for (const auto& backend : accelerators()) {
    for (int i = 0; i < backend.devices; ++i) {
      const Device present = Device::parse(concat(backend.name, ':', i));
      devices.push_back(device::with_errors_on(present, [&] { return device::describe(present); }));
    }
  }
  return devices;
}

std::vector<std::string> why_gpus_are_unused() {
  std::vector<std::string> reasons;
  for (const DeviceInfo& info : list_devices()) {
    if (info.device.type() == "cuda") reasons.push_back(why_unusable(info.device));
  }
  if (reasons.empty()) {
    reasons.push_back(device::why_not_visible(device::nvidia_driver(), device::cuda_version(),
                                              std::getenv("CUDA_VISIBLE_DEVICES")));
  }
  std::erase(reasons, "");
  return reasons;
}

namespace device {

c10::Device to_torch(const Device& device) {
  return device.is_cpu() ? c10::Device(c10::kCPU) : c10::Device(device.name());
}

c10::DeviceAllocator* caching_allocator(const Device& device) {
  return dynamic_cast<c10::DeviceAllocator*>(c10::GetAllocator(to_torch(device).type()));
}

Device resolve(const std::string& name) {
  if (name != "auto") return Device::parse(name);
  for (const std::string& reason : why_gpus_are_unused()) log(LogLevel::warning, reason);
  auto devices = list_devices();
  std::erase_if(devices, [](const DeviceInfo& info) { return !why_unusable(info.device).empty(); });
  if (devices.size() == 1) return {};
  const auto best =
      std::ranges::max_element(devices.begin() + 1, devices.end(), {}, &DeviceInfo::free_bytes);
  log(LogLevel::info, "chose ", best->device.name(), " (", best->description,
      best->free_bytes ? ", " + mebibytes(best->free_bytes.value_or(0)) + " free)" : ")");
  return best->device;
}

void require_support(const Device& device, Precision precision) {
  if (device.type() != "cuda") return;
  if (const std::string reason = why_unusable(device); !reason.empty()) {
    fail(ErrorCode::device_unavailable, reason);
  }
  if (const std::string reason = why_precision_unsupported(precision, cuda_gpu(device.index()));
      !reason.empty()) {
    fail(ErrorCode::invalid_argument, reason, "; use f16 on ", device.name());
  }
}

}  // namespace device
}  // namespace pinna

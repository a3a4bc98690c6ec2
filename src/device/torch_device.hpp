#pragma once

#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/Device.h>

#include "pinna/device.hpp"
#include "pinna/options.hpp"

namespace pinna::device {

c10::Device to_torch(const Device& device);

/// Returns null if the backend has no caching allocator.
c10::DeviceAllocator* caching_allocator(const Device& device);

/// Like `Device::parse`. "auto" is the usable accelerator with the most free memory, else the CPU.
Device resolve(const std::string& name);

/// Throws `device_unavailable` for a GPU that LibTorch has no kernels for, and `invalid_argument`
/// for one that is too old for this precision.
void require_support(const Device& device, Precision precision);

}  // namespace pinna::device

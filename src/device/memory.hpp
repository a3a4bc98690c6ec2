#pragma once

#include <cstddef>
#include <optional>

#include "pinna/device.hpp"
#include "pinna/statistics.hpp"

namespace pinna::device {

/// The device's name, and its free and total memory. Creates no context.
DeviceInfo describe(const Device& device);

/// The memory that this process holds on the device.
DeviceMemory usage(const Device& device);

/// The bytes that this process could still allocate, counting its allocator's cache as free.
std::optional<std::size_t> available_bytes(const Device& device);

}  // namespace pinna::device

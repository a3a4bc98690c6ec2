#pragma once

#include <functional>
#include <optional>

#include "device/errors.hpp"
#include "pinna/device_scope.hpp"

namespace pinna::device {

/// Runs `work(scope)` in a new scope on the device, and converts any exception to an `Error`.
template <class Work>
auto within(const Device& device, Stream stream, const Work& work) {
  return with_errors_on(device, [&] {
    const DeviceScope scope(device, stream);
    return work(scope);
  });
}

/// Runs `destroy` within a scope and then releases the allocator's cache. Does not throw: if the
/// device has failed so badly that no scope can be opened, `destroy` runs without one.
void release_memory(const Device& device, const std::function<void()>& destroy = [] {});

/// A health check that runs a tiny computation. Returns any error other than running out of memory.
/// After some errors, CUDA fails this way for the rest of the process.
std::optional<Error> probe(const Device& device);

}  // namespace pinna::device

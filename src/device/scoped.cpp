#include "device/scoped.hpp"

#include <ATen/ops/zeros.h>

#include "base/log.hpp"

namespace pinna::device {

void release_memory(const Device& device, const std::function<void()>& destroy) {
  bool destroyed = false;
  try {
    within(device, Stream::current, [&](const DeviceScope& scope) {
      destroyed = true;
      destroy();
      scope.release_cache();
    });
  } catch (const Error& error) {
    log(LogLevel::debug, "cannot release the cache: ", error.what());
    if (!destroyed) destroy();
  }
}

std::optional<Error> probe(const Device& device) {
  try {
    within(device, Stream::own, [](const DeviceScope& scope) {
      std::ignore = scope.start_download(scope.upload(at::zeros({1})).add_(1)).get();
    });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) return error;
  }
  return std::nullopt;
}

}  // namespace pinna::device

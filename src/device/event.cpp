#include "device/event.hpp"

#include <c10/core/DeviceGuard.h>

#include "base/log.hpp"

namespace pinna::device {

// LibTorch's destructors restore the previous current device, which would create a context on it.
// So the device is made current first, unchecked, which also works on a failed device.
void destroy_on(c10::Device place, c10::function_ref<void()> destroy) {
  try {
    const c10::impl::VirtualGuardImpl backend(place.type());
    const c10::Device before = backend.getDevice();
    backend.uncheckedSetDevice(place);
    destroy();
    backend.uncheckedSetDevice(before);
  } catch (const std::exception& error) {
    log(LogLevel::debug, "cannot tell the current device: ", error.what());
  }
}

Event::Event(const DeviceScope& scope, Timing timing)
    : place_(scope.torch_device()),
      event_(place_.type(), timing == Timing::on ? c10::EventFlag::BACKEND_DEFAULT
                                                 : c10::EventFlag::PYTORCH_DEFAULT) {
  event_.record(c10::impl::VirtualGuardImpl(place_.type()).getStream(place_));
}

Event::~Event() {
  destroy_on(place_, [&] { event_ = c10::Event(place_.type()); });
}

void Event::wait() const {
  if (!is_reached()) event_.synchronize();
}

}  // namespace pinna::device

#include "device/event.hpp"

#include <c10/core/DeviceGuard.h>

#include "base/log.hpp"

namespace pinna::device {

Event::Event(const DeviceScope& scope, Timing timing)
    : place_(scope.torch_device()),
      event_(place_.type(), timing == Timing::on ? c10::EventFlag::BACKEND_DEFAULT
                                                 : c10::EventFlag::PYTORCH_DEFAULT) {
  event_.record(c10::impl::VirtualGuardImpl(place_.type()).getStream(place_));
}

// LibTorch's destructor restores the previous current device, which would create a context on it.
// So the event's own device is made current first, unchecked, which also works on a failed device.
Event::~Event() {
  try {
    const c10::impl::VirtualGuardImpl backend(place_.type());
    const c10::Device before = backend.getDevice();
    backend.uncheckedSetDevice(place_);
    event_ = c10::Event(place_.type());
    backend.uncheckedSetDevice(before);
  } catch (const std::exception& error) {
    log(LogLevel::debug, "cannot tell the current device: ", error.what());
  }
}

void Event::wait() const {
  if (!is_reached()) event_.synchronize();
}

}  // namespace pinna::device

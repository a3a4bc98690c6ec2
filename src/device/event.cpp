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

// LibTorch ends by choosing the device that was current, which would create a context there. The
// device is chosen unchecked, since that works on one that has failed too.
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

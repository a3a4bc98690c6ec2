#pragma once

#include <functional>
#include <list>
#include <optional>

#include "device/event.hpp"

namespace pinna::runner {

/// Measures how long an accelerator keeps running after the host has finished queuing work.
/// Otherwise that time would be charged to whichever stage next waits for the device.
class LateTime {
 public:
  void measure(const DeviceScope& scope, const std::function<void()>& queue_work);

  /// Returns those seconds for all the work that has finished since the last call. It does not
  /// block, and must be called within a scope on the same device.
  double take();
  void clear() { spans_.clear(); }

 private:
  struct Span {
    explicit Span(const DeviceScope& scope) : start(scope, device::Event::Timing::on) {}

    device::Event start;
    std::optional<device::Event> end;
    double host_seconds = 0;
  };

  std::list<Span> spans_;
};

}  // namespace pinna::runner

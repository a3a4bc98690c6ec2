#pragma once

#include <c10/core/Event.h>
#include <c10/util/FunctionRef.h>

#include "pinna/device_scope.hpp"

namespace pinna::device {

/// For a destructor that may run outside any scope, and frees an event or pinned memory.
void destroy_on(c10::Device place, c10::function_ref<void()> destroy);

/// An accelerator event, recorded after all the work queued so far on the scope's stream.
class Event {
 public:
  enum class Timing { off, on };

  explicit Event(const DeviceScope& scope, Timing timing = Timing::off);
  /// Touches no other device, even outside a scope.
  ~Event();
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  // Call the members below within a scope on the event's device.

  [[nodiscard]] bool is_reached() const { return event_.query(); }
  void wait() const;
  /// Both events must have timing on, and must have been reached.
  [[nodiscard]] double seconds_since(const Event& start) const {
    return start.event_.elapsedTime(event_) / 1000;
  }

 private:
  c10::Device place_;
  c10::Event event_;
};

}  // namespace pinna::device

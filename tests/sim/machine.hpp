#pragma once

#include <c10/core/Device.h>

#include <array>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/allocator.hpp"
#include "sim/backlog.hpp"
#include "sim/sim.hpp"

namespace pinna::sim {

inline constexpr auto kSim = c10::DeviceType::PrivateUse1;
inline constexpr int kMostDevices = 16;

struct Card {
  Report report;
  std::size_t capacity = 0;
  bool overstates = false;
  std::size_t failing_allocation = 0;  ///< Counted like `report.allocations`; 0 is never.
  std::size_t breaking_allocation = 0;
  bool broken = false;
  GraphFault graph_fault = GraphFault::none;
  std::optional<float> spoilt_mask_level = {};
  std::set<std::string> planned_shapes = {};
  Blocks cache;
};

struct Machine {
  std::recursive_mutex mutex;
  std::vector<Card> cards;
  std::array<Backlog, kMostDevices> backlogs;
};

Machine& machine();

/// The calling thread's device, which starts as 0, and its stream there.
c10::DeviceIndex& current_device();
c10::StreamId& current_stream(c10::DeviceIndex device);

/// Records what would create a context on a real GPU. A negative index is the current device.
/// Throws if the device is absent or broken.
Card& touch(c10::DeviceIndex device);

Backlog& backlog(c10::DeviceIndex device);

/// These three touch the device.
void count(c10::DeviceIndex device, std::size_t Report::* counter, std::size_t amount = 1);
void note_planned_shape(c10::DeviceIndex device, std::string shape);
/// The host waits for the work up to there, or for all of it.
void wait(c10::DeviceIndex device, std::optional<Backlog::Position> position = {});

}  // namespace pinna::sim

#include "device/lane.hpp"

#include <ATen/Context.h>

#include <mutex>
#include <unordered_map>

namespace pinna::device {
namespace {

using Lanes = std::unordered_multimap<c10::Device, Lane>;

struct SpareLanes {
  std::mutex mutex;
  Lanes lanes;
};

SpareLanes& spare_lanes() {
  static auto* const spare = new SpareLanes;  // Leaked: threads may outlive main.
  return *spare;
}

struct ThreadLanes {
  ThreadLanes() = default;
  ThreadLanes(const ThreadLanes&) = delete;
  ThreadLanes& operator=(const ThreadLanes&) = delete;
  ~ThreadLanes() {
    const std::scoped_lock lock(spare_lanes().mutex);
    spare_lanes().lanes.merge(lanes);
  }

  Lanes lanes;
};

// A backend reports that it lacks streams or pinned memory only by throwing.
Lane new_lane(c10::Device device) {
  Lane lane;
  try {
    lane.stream = c10::impl::getDeviceGuardImpl(device.type())->getStreamFromGlobalPool(device);
  } catch (const c10::Error&) {
    lane.stream.reset();
  }
  try {
    lane.pins = at::globalContext().getPinnedMemoryAllocator(device.type()) != nullptr;
  } catch (const c10::Error&) {
    lane.pins = false;
  }
  return lane;
}

}  // namespace

const Lane& lane_of(c10::Device device) {
  thread_local ThreadLanes own;
  if (const auto held = own.lanes.find(device); held != own.lanes.end()) return held->second;
  const std::scoped_lock lock(spare_lanes().mutex);
  if (auto spare = spare_lanes().lanes.extract(device)) {
    return own.lanes.insert(std::move(spare))->second;
  }
  return own.lanes.emplace(device, new_lane(device))->second;
}

}  // namespace pinna::device

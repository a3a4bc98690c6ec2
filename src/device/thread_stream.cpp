#include "device/thread_stream.hpp"

#include <ATen/Context.h>

#include <mutex>
#include <unordered_map>

namespace pinna::device {
namespace {

using StreamMap = std::unordered_multimap<c10::Device, ThreadStream>;

struct SpareStreams {
  std::mutex mutex;
  StreamMap streams;
};

SpareStreams& spare_streams() {
  static auto* const spare = new SpareStreams;  // Leaked: threads may outlive main.
  return *spare;
}

struct OwnedStreams {
  OwnedStreams() = default;
  OwnedStreams(const OwnedStreams&) = delete;
  OwnedStreams& operator=(const OwnedStreams&) = delete;
  ~OwnedStreams() {
    const std::scoped_lock lock(spare_streams().mutex);
    spare_streams().streams.merge(streams);
  }

  StreamMap streams;
};

// A backend reports that it lacks streams or pinned memory only by throwing.
ThreadStream new_thread_stream(c10::Device device) {
  ThreadStream lane;
  try {
    lane.stream = c10::impl::getDeviceGuardImpl(device.type())->getStreamFromGlobalPool(device);
  } catch (const c10::Error&) {
    lane.stream.reset();
  }
  try {
    lane.has_pinned_memory = at::globalContext().getPinnedMemoryAllocator(device.type()) != nullptr;
  } catch (const c10::Error&) {
    lane.has_pinned_memory = false;
  }
  return lane;
}

}  // namespace

const ThreadStream& thread_stream(c10::Device device) {
  thread_local OwnedStreams own;
  if (const auto held = own.streams.find(device); held != own.streams.end()) return held->second;
  const std::scoped_lock lock(spare_streams().mutex);
  if (auto spare = spare_streams().streams.extract(device)) {
    return own.streams.insert(std::move(spare))->second;
  }
  return own.streams.emplace(device, new_thread_stream(device))->second;
}

}  // namespace pinna::device

#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <atomic>
#include <chrono>
#include <utility>

#include "sim/allocator.hpp"
#include "sim/machine.hpp"

namespace pinna::sim {
namespace {

struct Mark {
  c10::DeviceIndex device;
  Backlog::Position position = 0;
};

// An event is its latest mark, which the backlog shares until it has passed it.
std::shared_ptr<Mark>& mark_of(void* event) {
  return *static_cast<std::shared_ptr<Mark>*>(event);
}

class Guard final : public c10::impl::DeviceGuardImplInterface {
 public:
  [[nodiscard]] c10::DeviceType type() const override { return kSim; }
  [[nodiscard]] c10::Device getDevice() const override { return {kSim, current_device()}; }

  // As on CUDA 12, choosing a device creates its context, but a guard's return to one does not.
  void setDevice(c10::Device device) const override {
    touch(device.index());
    uncheckedSetDevice(device);
  }
  void uncheckedSetDevice(c10::Device device) const noexcept override {
    current_device() = device.index();
  }

  [[nodiscard]] c10::Device exchangeDevice(c10::Device device) const override {
    const c10::Device before = getDevice();
    setDevice(device);
    return before;
  }

  [[nodiscard]] c10::Stream getStream(c10::Device device) const override {
    return c10::Stream(c10::Stream::UNSAFE, device, current_stream(device.index()));
  }

  [[nodiscard]] c10::Stream getStreamFromGlobalPool(c10::Device device,
                                                    bool /*urgent*/) const override {
    static std::atomic<c10::StreamId> last = 0;
    count(device.index(), &Report::streams);
    return c10::Stream(c10::Stream::UNSAFE, device, ++last);
  }

  [[nodiscard]] c10::Stream exchangeStream(c10::Stream stream) const override {
    return c10::Stream(c10::Stream::UNSAFE, stream.device(),
                       std::exchange(current_stream(stream.device_index()), stream.id()));
  }

  void synchronizeStream(const c10::Stream& stream) const override { wait(stream.device_index()); }
  void synchronizeDevice(c10::DeviceIndex device) const override { wait(device); }

  void record(void** event, const c10::Stream& stream, c10::DeviceIndex /*device*/,
              c10::EventFlag /*flag*/) const override {
    touch(-1);
    if (*event == nullptr) *event = new std::shared_ptr<Mark>;
    const auto mark = mark_of(*event) = std::make_shared<Mark>(stream.device_index());
    backlog(mark->device).add([] {});
    mark->position = backlog(mark->device).end();
  }

  bool queryEvent(void* event) const override {
    return backlog(mark_of(event)->device).has_reached(mark_of(event)->position);
  }

  void synchronizeEvent(void* event) const override {
    wait(mark_of(event)->device, mark_of(event)->position);
  }

  double elapsedTime(void* start, void* end, c10::DeviceIndex /*device*/) const override {
    TORCH_CHECK(queryEvent(start) && queryEvent(end), "an event has not been reached yet");
    // The device's clock counts an hour for each piece of work, which no host's delay can match.
    return 3.6e6 * static_cast<double>(mark_of(end)->position - mark_of(start)->position);
  }

  void destroyEvent(void* event, c10::DeviceIndex /*device*/) const noexcept override {
    delete &mark_of(event);
    const std::scoped_lock lock(machine().mutex);
    machine().cards[current_device()].report.touched = true;
  }

  [[nodiscard]] c10::DeviceIndex deviceCount() const noexcept override {
    return static_cast<c10::DeviceIndex>(machine().cards.size());
  }
};

class Hooks final : public at::PrivateUse1HooksInterface {
 public:
  [[nodiscard]] bool isBuilt() const override { return true; }
  [[nodiscard]] bool isAvailable() const override { return true; }
  [[nodiscard]] bool hasPrimaryContext(c10::DeviceIndex device) const override {
    return report(device).touched;
  }
  [[nodiscard]] c10::Allocator* getPinnedMemoryAllocator() const override {
    return &pinned_allocator();
  }
};

C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): preloading has no other way in.
[[maybe_unused]] const bool kRegistered = [] {
  c10::register_privateuse1_backend("sim");
  c10::SetAllocator(kSim, &device_allocator());
  at::RegisterPrivateUse1HooksInterface(new Hooks);
  return true;
}();

}  // namespace
}  // namespace pinna::sim

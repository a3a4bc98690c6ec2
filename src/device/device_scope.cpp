#include "pinna/device_scope.hpp"

#include <ATen/core/CachingHostAllocator.h>
#include <ATen/ops/empty.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/InferenceMode.h>
#include <malloc.h>

#include <optional>

#include "base/error.hpp"
#include "device/errors.hpp"
#include "device/event.hpp"
#include "device/graph.hpp"
#include "device/thread_stream.hpp"
#include "device/torch_device.hpp"

namespace pinna {
namespace {

std::string described(const at::Tensor& tensor) {
  return tensor.defined() ? "a tensor on " + tensor.device().str() : "an undefined tensor";
}

// A host tensor for transfers. It is pinned if possible, which makes the copy asynchronous.
at::Tensor staging_for(const at::Tensor& like, c10::Device place) {
  return at::empty(
      like.sizes(),
      at::dtype(like.dtype()).pinned_memory(device::thread_stream(place).has_pinned_memory));
}

}  // namespace

namespace device {

// Sets the current stream. Unlike c10::StreamGuard, it never touches the previous current device.
class StreamSwitch {
 public:
  StreamSwitch(c10::Device device, Stream wanted)
      : backend_(device.type()),
        before_(backend_.getStream(device)),
        chosen_(wanted == Stream::own ? thread_stream(device).stream.value_or(before_) : before_) {
    backend_.exchangeStream(chosen_);
  }
  ~StreamSwitch() { backend_.exchangeStream(before_); }
  StreamSwitch(const StreamSwitch&) = delete;
  StreamSwitch& operator=(const StreamSwitch&) = delete;

  [[nodiscard]] c10::Stream chosen() const { return chosen_; }

 private:
  c10::impl::VirtualGuardImpl backend_;
  c10::Stream before_;
  c10::Stream chosen_;
};

}  // namespace device

struct DeviceScope::State {
  State(const Device& target, Stream wanted) : device(target), place(device::to_torch(target)) {
    if (place.is_cpu()) return;
    guard.emplace(place);
    stream.emplace(place, wanted);
  }

  void require_download(const at::Tensor& tensor) const {
    if (tensor.defined() && (tensor.is_cpu() || tensor.device() == place)) return;
    fail(ErrorCode::invalid_argument, "a scope on ", device.name(), " cannot download ",
         described(tensor));
  }

  Device device;
  c10::Device place;
  std::optional<c10::DeviceGuard> guard;
  std::optional<pinna::device::StreamSwitch> stream;
  c10::InferenceMode inference;
};

DeviceScope::DeviceScope(const Device& device, Stream stream)
    : state_(device::with_errors_on(device,
                                    [&] { return std::make_unique<State>(device, stream); })) {}

DeviceScope::~DeviceScope() = default;

const Device& DeviceScope::device() const noexcept {
  return state_->device;
}

c10::Device DeviceScope::torch_device() const {
  return state_->place;
}

c10::Stream DeviceScope::torch_stream() const {
  const auto& stream = state_->stream;
  return stream ? stream->chosen() : c10::Stream(c10::Stream::DEFAULT, state_->place);
}

// Pinning memory and releasing the cache act on the current device, which an inner scope may have
// changed. So the members below set the device again.

at::Tensor DeviceScope::upload(const at::Tensor& host) const {
  return device::with_errors_on(state_->device, [&] {
    if (!host.defined() || !host.is_cpu()) {
      fail(ErrorCode::invalid_argument, "an upload takes a host tensor, not ", described(host));
    }
    if (state_->place.is_cpu()) return host;
    const c10::DeviceGuard own(state_->place);
    return staging_for(host, state_->place)
        .copy_(host)
        .to(state_->place, /*non_blocking=*/device::thread_stream(state_->place).has_pinned_memory);
  });
}

void DeviceScope::upload_into(const at::Tensor& target,
                              const std::function<void(const at::Tensor&)>& fill) const {
  device::with_errors_on(state_->device, [&] {
    if (!target.defined() || target.device() != state_->place || !target.is_contiguous()) {
      fail(ErrorCode::invalid_argument, "an upload needs a contiguous target on ",
           state_->device.name(), ", not ", described(target));
    }
    if (state_->place.is_cpu()) return fill(target);
    const c10::DeviceGuard own(state_->place);
    const at::Tensor staged = staging_for(target, state_->place);
    fill(staged);
    target.copy_(staged, /*non_blocking=*/device::thread_stream(state_->place).has_pinned_memory);
  });
}

void DeviceScope::release_cache() const {
  if (state_->place.is_cpu()) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    return;
  }
  device::with_errors_on(state_->device, [&] {
    const c10::DeviceGuard own(state_->place);
    auto* allocator = device::caching_allocator(state_->device);
    if (allocator == nullptr || !allocator->initialized()) return;
    const std::scoped_lock no_capture(device::capture_mutex());
    allocator->emptyCache();
    if (auto* pinned = at::getHostAllocator(state_->place.type())) pinned->empty_cache();
  });
}

at::Tensor DeviceScope::download(const at::Tensor& tensor) const {
  return device::with_errors_on(state_->device, [&] {
    state_->require_download(tensor);
    return tensor.contiguous().to(c10::kCPU);
  });
}

struct PendingDownload::State {
  State(Device on, c10::Device torch_device) : device(std::move(on)), place(torch_device) {}
  // Freeing pinned memory records an event on the stream that used it.
  ~State() {
    if (arrival) pinna::device::destroy_on(place, [&] { host.reset(); });
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  Device device;
  c10::Device place;
  at::Tensor host;
  std::optional<pinna::device::Event> arrival;
};

PendingDownload::PendingDownload(std::unique_ptr<State> state) : state_(std::move(state)) {}
PendingDownload::~PendingDownload() = default;
PendingDownload::PendingDownload(PendingDownload&& other) noexcept = default;
PendingDownload& PendingDownload::operator=(PendingDownload&& other) noexcept = default;

at::Tensor PendingDownload::get() const {
  if (const auto& arrival = state_->arrival) {
    const DeviceScope scope(state_->device);
    device::with_errors_on(state_->device, [&] { arrival->wait(); });
  }
  return state_->host;
}

PendingDownload DeviceScope::start_download(const at::Tensor& tensor) const {
  return device::with_errors_on(state_->device, [&] {
    state_->require_download(tensor);
    auto pending = std::make_unique<PendingDownload::State>(state_->device, state_->place);
    if (tensor.is_cpu()) {
      pending->host = tensor.clone(at::MemoryFormat::Contiguous);
      return PendingDownload(std::move(pending));
    }
    const c10::DeviceGuard own(state_->place);
    const bool has_pinned_memory = device::thread_stream(state_->place).has_pinned_memory;
    pending->host =
        staging_for(tensor, state_->place).copy_(tensor.contiguous(), has_pinned_memory);
    if (has_pinned_memory) pending->arrival.emplace(*this);
    return PendingDownload(std::move(pending));
  });
}

}  // namespace pinna

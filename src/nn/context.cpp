#include "nn/context.hpp"

#include <ATen/EmptyTensor.h>
#include <ATen/ops/empty.h>

#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "device/threads.hpp"

namespace pinna::nn {
namespace {

template <class T>
at::Tensor host_tensor(std::span<const T> values) {
  at::Tensor host = at::empty({std::ssize(values)}, at::dtype<T>());
  std::ranges::copy(values, host.mutable_data_ptr<T>());
  return host;
}

// ATen asks for aligned memory, which glibc cannot serve from a freed block of the same size. It
// also caches the small remainders, which then keep the freed blocks beside them from merging.
struct PlainAllocator final : c10::Allocator {
  c10::DataPtr allocate(std::size_t bytes) override {
    constexpr std::size_t kCacheLine = 64;
    std::size_t room = bytes + kCacheLine;
    void* block = ::operator new(room);
    void* start = block;
    return {std::align(kCacheLine, bytes, start, room), block,
            [](void* memory) { ::operator delete(memory); }, c10::kCPU};
  }

  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

}  // namespace

Context::Context(const DeviceScope& scope, at::ScalarType dtype, kernels::Cpu* cpu,
                 kernels::Cpu* helpers)
    : scope_(scope),
      options_(at::TensorOptions(scope.torch_device()).dtype(dtype)),
      cpu_(cpu),
      helpers_(helpers) {}

Context Context::in_f32() const {
  Context exact = *this;
  exact.options_ = options_.dtype(at::kFloat);
  return exact;
}

Context Context::packing_with(packing::Packer packer) const {
  Context loading = *this;
  loading.packer_ = packer;
  return loading;
}

at::Tensor Context::empty(at::IntArrayRef shape) const {
  if (cpu_ == nullptr) return at::empty(shape, options_);
  static auto* const allocator =
      new PlainAllocator;  // Never freed: a static Transcriber may outlive it.
  return at::detail::empty_generic(shape, allocator, c10::DispatchKeySet(c10::DispatchKey::CPU),
                                   dtype(), std::nullopt);
}

at::Tensor Context::upload(std::span<const float> values) const {
  return scope_.upload(host_tensor(values).to(dtype()));
}

at::Tensor Context::upload(std::span<const std::int64_t> values) const {
  return scope_.upload(host_tensor(values));
}

at::Tensor Context::upload_rows(
    std::int64_t count, std::int64_t length,
    const std::function<std::span<float>(std::size_t row, std::span<float> values)>& fill) const {
  at::Tensor rows = in_f32().empty({count, length});
  scope_.upload_into(rows, [&](const at::Tensor& host) {
    const std::span all(host.mutable_data_ptr<float>(), host.numel());
    in_parallel(count, [&](std::size_t row) {
      const std::span values = all.subspan(row * length, length);
      const std::span written = fill(row, values);
      std::fill(values.begin(), written.begin(), 0);
      std::fill(written.end(), values.end(), 0);
    });
  });
  return rows;
}

void Context::upload_integers(
    const at::Tensor& target,
    const std::function<void(std::size_t row, std::span<std::int32_t> values)>& fill) const {
  scope_.upload_into(target, [&](const at::Tensor& host) {
    const std::span all(host.mutable_data_ptr<std::int32_t>(), host.numel());
    const std::int64_t width = host.size(1);
    for (std::int64_t row = 0; row < host.size(0); ++row)
      fill(row, all.subspan(row * width, width));
  });
}

void Context::in_parallel(std::size_t tasks, const std::function<void(std::size_t)>& work) const {
  if (helpers_ != nullptr) {
    helpers_->parallel(tasks, [&](std::size_t task, std::size_t /*thread*/) { work(task); });
  } else {
    for (std::size_t task = 0; task < tasks; ++task) work(task);
  }
}

void Context::run_independently(
    std::size_t tasks, const std::function<void(std::size_t, const Context&)>& work) const {
  if (is_accelerated() || helpers_ == nullptr) {
    for (std::size_t task = 0; task < tasks; ++task) work(task, *this);
    return;
  }
  in_parallel(tasks, [&](std::size_t task) {
    const c10::InferenceMode inference;
    const device::OneAtenThread alone;
    kernels::Cpu own(helpers_->isa(), 1);
    work(task, Context(scope_, dtype(), cpu_ != nullptr ? &own : nullptr));
  });
}

// Uses pinned memory. A copy to pageable memory is slower, and blocks the driver until the whole
// stream has drained.
at::Tensor Context::to_host(const at::Tensor& tensor) const {
  return is_accelerated() ? scope_.start_download(tensor).get() : tensor.contiguous();
}

std::vector<float> Context::download(const at::Tensor& tensor) const {
  const at::Tensor host = to_host(tensor).to(at::kFloat);
  return {host.const_data_ptr<float>(), host.const_data_ptr<float>() + host.numel()};
}

void require_one_sequence(const at::Tensor& batch) {
  if (batch.size(0) != 1) fail(ErrorCode::internal, "the kernels take one sequence at a time");
}

std::span<float> copy_to_start(std::span<const float> values, std::span<float> row) {
  const std::span start = row.first(std::min(values.size(), row.size()));
  std::copy_n(values.begin(), start.size(), start.begin());
  return start;
}

}  // namespace pinna::nn

// Device memory is host memory, so operators run as the CPU's on aliases of their tensors.

#include <ATen/EmptyTensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_strided.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/unfold_native.h>
#include <ATen/ops/view_as_real_native.h>
#include <ATen/ops/view_native.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include "sim/allocator.hpp"
#include "sim/graph.hpp"
#include "sim/machine.hpp"

namespace pinna::sim {
namespace {

constexpr c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

bool on_device(const at::Tensor& tensor) {
  return tensor.defined() && tensor.device().type() == kSim;
}

at::Tensor host_alias(const at::Tensor& tensor) {
  if (!on_device(tensor)) return tensor;
  touch(tensor.device().index());
  const auto options = tensor.options().device(c10::kCPU);
  if (tensor.numel() == 0) return at::empty(tensor.sizes(), options);
  return at::from_blob(tensor.data_ptr(), tensor.sizes(), tensor.strides(), options);
}

at::Tensor kept(at::Tensor tensor) {
  keep_for_graph(tensor);
  return tensor;
}

at::Tensor empty(at::IntArrayRef sizes, std::optional<at::ScalarType> dtype,
                 std::optional<at::Layout> /*layout*/, std::optional<at::Device> device,
                 std::optional<bool> /*pinned*/, std::optional<at::MemoryFormat> format) {
  const c10::DeviceGuard guard(device.value_or(kSim));
  return kept(at::detail::empty_generic(sizes, &device_allocator(), kKeys,
                                        c10::dtype_or_default(dtype), format));
}

at::Tensor empty_strided(at::IntArrayRef sizes, at::IntArrayRef strides,
                         std::optional<at::ScalarType> dtype, std::optional<at::Layout> /*layout*/,
                         std::optional<at::Device> device, std::optional<bool> /*pinned*/) {
  const c10::DeviceGuard guard(device.value_or(kSim));
  return kept(at::detail::empty_strided_generic(sizes, strides, &device_allocator(), kKeys,
                                                c10::dtype_or_default(dtype)));
}

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): ATen sets the signature.
const at::Tensor& resize(const at::Tensor& tensor, at::IntArrayRef sizes,
                         std::optional<at::MemoryFormat> /*format*/) {
  if (tensor.sizes() == sizes) return tensor;
  tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  const std::size_t bytes = (tensor.storage_offset() + tensor.numel()) * tensor.itemsize();
  if (const c10::Storage& storage = tensor.storage(); bytes > storage.nbytes()) {
    const c10::DeviceGuard guard(tensor.device());
    c10::DataPtr larger = device_allocator().allocate(bytes);
    if (storage.nbytes() > 0) std::memcpy(larger.get(), storage.data(), storage.nbytes());
    storage.set_data_ptr_noswap(std::move(larger));
    storage.set_nbytes(bytes);
  }
  return tensor;
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

at::Tensor copy_from(const at::Tensor& from, const at::Tensor& to, bool non_blocking) {
  if (capturing()) {
    TORCH_CHECK(on_device(from) && on_device(to), "a transfer cannot be captured");
    record([target = host_alias(to), source = host_alias(from)] { target.copy_(source); });
    return to;
  }
  host_alias(to).copy_(host_alias(from));
  const std::scoped_lock lock(machine().mutex);
  if (!on_device(to)) {
    touch(from.device().index()).report.downloaded_bytes += from.nbytes();
  } else if (!on_device(from) && !(non_blocking && is_pinned(from.storage().data_ptr()))) {
    ++touch(to.device().index()).report.unpinned_uploads;
  }
  return to;
}

// One call of any other operator.
class Call {
 public:
  Call(const c10::OperatorHandle& op, torch::jit::Stack& stack) : op_(op), stack_(stack) {}

  void run() {
    const auto& schema = op_.schema();
    std::vector<std::pair<at::Tensor, at::Tensor>> written;  // Each with its alias.
    for (std::size_t i = 0; i < schema.arguments().size(); ++i) {
      c10::IValue& argument = torch::jit::peek(stack_, i, schema.arguments().size());
      const c10::IValue original = std::exchange(argument, to_host(argument));
      const auto* alias = schema.arguments()[i].alias_info();
      if (alias != nullptr && alias->isWrite() && original.isTensor()) {
        written.emplace_back(original.toTensor(), argument.toTensor());
      }
    }
    TORCH_CHECK(!mixes_in_host_, schema.name(), ": expected all tensors on ", device_,
                ", but one is on cpu");
    note_stream();
    const torch::jit::Stack arguments(stack_.end() - std::ssize(schema.arguments()), stack_.end());
    // A capture must change nothing, so what it writes is put back.
    std::vector<at::Tensor> before;
    if (capturing()) {
      for (const auto& [tensor, alias] : written) before.push_back(alias.clone());
    }
    op_.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack_);
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (before[i].numel() > 0) written[i].second.copy_(before[i]);
    }
    std::vector<std::pair<at::Tensor, at::Tensor>> grown;
    for (const auto& [tensor, alias] : written) {
      if (tensor.numel() > 0) continue;
      grown.emplace_back(host_alias(resize(tensor, alias.sizes(), {})).copy_(alias), alias);
    }
    std::vector<std::pair<at::Tensor, std::size_t>> results;  // Each with its place.
    for (std::size_t i = 0; i < schema.returns().size(); ++i) {
      c10::IValue& result = torch::jit::peek(stack_, i, schema.returns().size());
      if (schema.returns()[i].alias_info() != nullptr) {
        TORCH_CHECK(i < written.size(), "the simulator lacks the view operator ", schema.name());
        result = written[i].first;
      } else if (result.isTensor() && result.toTensor().defined()) {
        result = to_device(result.toTensor());
        results.emplace_back(host_alias(result.toTensor()), i);
      } else {
        TORCH_CHECK(!capturing(), schema.name(), " waits for the device, so it cannot be captured");
      }
    }
    if (!capturing()) return;
    record([op = op_, arguments, grown, results] {
      torch::jit::Stack stack = arguments;
      op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
      for (const auto& [target, source] : grown) target.copy_(source);
      for (const auto& [target, place] : results) target.copy_(stack[place].toTensor());
    });
  }

 private:
  at::Tensor to_host(const at::Tensor& tensor) {
    if (!on_device(tensor)) {
      mixes_in_host_ = mixes_in_host_ || (tensor.defined() && tensor.dim() > 0);
      return tensor;
    }
    TORCH_CHECK(!device_.has_index() || device_ == tensor.device(), op_.schema().name(),
                ": expected all tensors on ", device_, ", but one is on ", tensor.device());
    device_ = tensor.device();
    return host_alias(tensor);
  }

  c10::IValue to_host(const c10::IValue& value) {
    if (value.isTensor()) return to_host(value.toTensor());
    if (!value.isList()) return value;
    c10::impl::GenericList list = value.toList().copy();
    for (std::size_t i = 0; i < list.size(); ++i) list.set(i, to_host(list.get(i)));
    return list;
  }

  [[nodiscard]] at::Tensor to_device(const at::Tensor& host) const {
    at::Tensor tensor =
        at::empty_strided(host.sizes(), host.strides(), host.options().device(device_));
    host_alias(tensor).copy_(host);
    return tensor;
  }

  void note_stream() const {
    const std::scoped_lock lock(machine().mutex);
    if (current_stream(device_.index()) == 0) {
      ++touch(device_.index()).report.operators_on_default_stream;
    }
  }

  const c10::OperatorHandle& op_;
  torch::jit::Stack& stack_;
  c10::Device device_{kSim};
  bool mixes_in_host_ = false;
};

void on_host(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  Call(op, *stack).run();
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<on_host>());
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", empty);
  library.impl("empty_strided", empty_strided);
  library.impl("resize_", resize);
  library.impl("_copy_from", copy_from);
  library.impl("as_strided", at::native::as_strided_tensorimpl);
  library.impl("view", at::native::view);
  library.impl("_reshape_alias", at::native::_reshape_alias);
  library.impl("unfold", at::native::unfold);
  library.impl("view_as_real", at::native::view_as_real);
  // One kernel each on a GPU, which ATen would otherwise take apart.
  for (const char* fused : {"scaled_dot_product_attention", "convolution", "layer_norm"}) {
    library.impl(fused, torch::CppFunction::makeFromBoxedFunction<on_host>());
  }
}

}  // namespace
}  // namespace pinna::sim

// Making, viewing and copying tensors. All other operators go to `call_on_host`.

#include <ATen/EmptyTensor.h>
#include <ATen/ops/_convolution.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/unfold_native.h>
#include <ATen/ops/view_as_real_native.h>
#include <ATen/ops/view_native.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include "sim/allocator.hpp"
#include "sim/call.hpp"
#include "sim/graph.hpp"
#include "sim/machine.hpp"

namespace pinna::sim {
namespace {

constexpr c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

at::Tensor empty(at::IntArrayRef sizes, std::optional<at::ScalarType> dtype,
                 std::optional<at::Layout> /*layout*/, std::optional<at::Device> device,
                 std::optional<bool> /*pinned*/, std::optional<at::MemoryFormat> format) {
  const c10::DeviceGuard guard(device.value_or(kSim));
  return at::detail::empty_generic(sizes, &device_allocator(), kKeys, c10::dtype_or_default(dtype),
                                   format);
}

at::Tensor empty_strided(at::IntArrayRef sizes, at::IntArrayRef strides,
                         std::optional<at::ScalarType> dtype, std::optional<at::Layout> /*layout*/,
                         std::optional<at::Device> device, std::optional<bool> /*pinned*/) {
  const c10::DeviceGuard guard(device.value_or(kSim));
  return at::detail::empty_strided_generic(sizes, strides, &device_allocator(), kKeys,
                                           c10::dtype_or_default(dtype));
}

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): ATen sets the signature.
const at::Tensor& resize(const at::Tensor& tensor, at::IntArrayRef sizes,
                         std::optional<at::MemoryFormat> /*format*/) {
  if (tensor.sizes() == sizes) return tensor;
  tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  const std::size_t bytes = (tensor.storage_offset() + tensor.numel()) * tensor.itemsize();
  if (const c10::Storage& storage = tensor.storage(); bytes > storage.nbytes()) {
    const c10::DeviceGuard guard(tensor.device());
    TORCH_CHECK(storage.nbytes() == 0, "the simulator grows only empty tensors");
    storage.set_data_ptr_noswap(device_allocator().allocate(bytes));
    storage.set_nbytes(bytes);
  }
  return tensor;
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

// Only a copy that does not block, of pinned memory, lets the host go on.
at::Tensor copy_from(const at::Tensor& from, const at::Tensor& to, bool non_blocking) {
  const c10::DeviceIndex device = (on_device(to) ? to : from).device().index();
  const auto copy = [target = host_alias(to), source = host_alias(from)] { target.copy_(source); };
  if (on_device(from) && on_device(to)) {
    if (from.device() != to.device()) wait(from.device().index());
    launch(device, copy);
    return to;
  }
  TORCH_CHECK(!capturing(), "a transfer cannot be captured");
  const at::Tensor& host = on_device(to) ? from : to;
  const bool blocks = !non_blocking || !is_pinned(host.storage().data_ptr());
  count(device, on_device(to) ? &Report::uploaded_bytes : &Report::downloaded_bytes, host.nbytes());
  if (blocks)
    count(device, on_device(to) ? &Report::unpinned_uploads : &Report::unpinned_downloads);
  if (!on_device(to) && to.is_contiguous()) std::memset(to.data_ptr(), 0xFF, to.nbytes());
  launch(device, copy);
  if (blocks) wait(device);
  return to;
}

using Bias = const std::optional<at::Tensor>&;

at::Tensor biased(const at::Tensor& gates, Bias bias) {
  return bias && bias->defined() ? gates.add(*bias) : gates;
}

// ATen's recurrent layers expect these two of every accelerator. Their last result is for training.
std::tuple<at::Tensor, at::Tensor, at::Tensor> lstm_cell(const at::Tensor& from_input,
                                                         const at::Tensor& from_state,
                                                         const at::Tensor& cell, Bias input_bias,
                                                         Bias state_bias) {
  const auto gates = biased(from_input, input_bias).add(biased(from_state, state_bias)).chunk(4, 1);
  const at::Tensor next = gates[1].sigmoid().mul(cell).add(gates[0].sigmoid().mul(gates[2].tanh()));
  return {gates[3].sigmoid().mul(next.tanh()), next, {}};
}

std::tuple<at::Tensor, at::Tensor> gru_cell(const at::Tensor& from_input,
                                            const at::Tensor& from_state, const at::Tensor& state,
                                            Bias input_bias, Bias state_bias) {
  const auto inputs = biased(from_input, input_bias).chunk(3, 1);
  const auto states = biased(from_state, state_bias).chunk(3, 1);
  const at::Tensor fresh = inputs[2].add(inputs[0].add(states[0]).sigmoid().mul(states[2])).tanh();
  return {state.sub(fresh).mul(inputs[1].add(states[1]).sigmoid()).add(fresh), {}};
}

// A GPU has this as a kernel that needs no plan.
at::Tensor depthwise(const at::Tensor& image, const at::Tensor& taps, at::IntArrayRef /*size*/,
                     Bias bias, at::IntArrayRef stride, at::IntArrayRef padding,
                     at::IntArrayRef dilation) {
  return at::_convolution(image, taps, bias, stride, padding, dilation, false, {0, 0}, taps.size(0),
                          false, false, false, false);
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<call_on_host>());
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
  library.impl("_conv_depthwise2d", depthwise);
  library.impl("_thnn_fused_lstm_cell", lstm_cell);
  library.impl("_thnn_fused_gru_cell", gru_cell);
  // Lets a module's parameters move here.
  library.impl("_has_compatible_shallow_copy_type",
               [](const at::Tensor&, const at::Tensor&) { return true; });
  // One kernel each on a GPU, which ATen would otherwise take apart.
  for (const char* fused :
       {"scaled_dot_product_attention", "convolution", "_convolution", "layer_norm", "lstm_cell"}) {
    library.impl(fused, torch::CppFunction::makeFromBoxedFunction<call_on_host>());
  }
}

TORCH_LIBRARY_IMPL(aten, AutogradPrivateUse1, library) {
  library.impl("_has_compatible_shallow_copy_type", torch::CppFunction::makeFallthrough());
}

}  // namespace
}  // namespace pinna::sim

#include "sim/call.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/empty_strided.h>
#include <ATen/ops/from_blob.h>

#include <set>
#include <sstream>

#include "sim/graph.hpp"
#include "sim/machine.hpp"
#include "support/arguments.hpp"

namespace pinna::sim {
namespace {

using test::with_tensors;
using torch::jit::Stack;

constexpr std::string_view kAttention = "aten::scaled_dot_product_attention";
constexpr std::string_view kConvolution = "aten::convolution";

// A GPU wants all their tensors in one type, and sums in f32. That is also far quicker here.
bool sums_in_f32(const c10::OperatorHandle& op) {
  static const std::set<std::string_view> names{"aten::addmm", "aten::baddbmm",    "aten::bmm",
                                                "aten::mm",    "aten::layer_norm", kAttention,
                                                kConvolution};
  return names.contains(op.schema().name());
}

bool hides_a_tile(const c10::IValue& mask, float level) {
  constexpr std::int64_t kTile = 128;
  if (!mask.isTensor() || mask.toTensor().size(-1) < kTile) return false;
  return mask.toTensor().le(level).unfold(-1, kTile, kTile).all(-1).any().item<bool>();
}

// Returns the results, which are also in the arguments that it writes.
Stack execute(const c10::OperatorHandle& op, Stack stack) {
  const c10::IValue last = stack.back();
  std::optional<at::ScalarType> type;
  if (sums_in_f32(op)) {
    stack = with_tensors(std::move(stack), [&](const at::Tensor& tensor) {
      if (!tensor.is_floating_point()) return tensor;
      TORCH_CHECK(type.value_or(tensor.scalar_type()) == tensor.scalar_type(), op.schema().name(),
                  ": expected tensors of one type");
      type = tensor.scalar_type();
      return tensor.itemsize() == 2 ? tensor.to(at::kFloat) : tensor;
    });
  }
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
  if (!type || c10::elementSize(*type) != 2) return stack;
  const at::Tensor wide = stack.front().toTensor();
  return {op.schema().is_mutable() ? last.toTensor().copy_(wide) : wide.to(*type)};
}

std::string describe(const c10::OperatorHandle& op, const Stack& arguments, bool with_strides) {
  std::ostringstream text;
  text << op.operator_name();
  for (const c10::IValue& argument : arguments) {
    text << ' ' << with_tensors(argument, [&](const at::Tensor& tensor) {
                     text << tensor.scalar_type() << tensor.sizes();
                     if (with_strides) text << tensor.strides();
                     return at::Tensor();
                   }).tagKind();
    if (!argument.isTensor() && !argument.isTensorList()) text << argument;
  }
  return text.str();
}

struct Layout {
  std::vector<std::int64_t> sizes;
  std::vector<std::int64_t> strides;
  at::ScalarType type;
};

// The real arguments are not there yet, so the results are measured on zeros.
std::vector<Layout> result_layouts(const c10::OperatorHandle& op, const Stack& arguments) {
  thread_local std::map<std::string, std::vector<Layout>> known;
  const std::string key = describe(op, arguments, true);
  if (const auto found = known.find(key); found != known.end()) return found->second;
  std::vector<Layout> layouts;
  for (const c10::IValue& result :
       execute(op, with_tensors(arguments, [](const at::Tensor& like) {
                 return at::empty_strided(like.sizes(), like.strides(), like.options()).zero_();
               }))) {
    const at::Tensor& tensor = result.toTensor();
    layouts.push_back({tensor.sizes().vec(), tensor.strides().vec(), tensor.scalar_type()});
  }
  return known[key] = layouts;
}

c10::Device device_of(const c10::OperatorHandle& op, const Stack& arguments) {
  c10::Device device(kSim);
  bool mixes_in_host = false;
  with_tensors(arguments, [&](const at::Tensor& tensor) {
    if (on_device(tensor)) {
      TORCH_CHECK(!device.has_index() || device == tensor.device(), op.schema().name(),
                  ": expected all tensors on ", device, ", but one is on ", tensor.device());
      device = tensor.device();
    } else {
      const bool is_index =
          tensor.scalar_type() == at::kLong && op.schema().name() == "aten::index";
      mixes_in_host = mixes_in_host || (tensor.dim() > 0 && !is_index);
    }
    return tensor;
  });
  TORCH_CHECK(!mixes_in_host, op.schema().name(), ": expected all tensors on ", device,
              ", but one is on cpu");
  return device;
}

}  // namespace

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

void call_on_host(const c10::OperatorHandle& op, Stack* stack) {
  const auto& schema = op.schema();
  const Stack given = torch::jit::pop(*stack, schema.arguments().size());
  const c10::Device device = device_of(op, given);
  Stack arguments = with_tensors(given, host_alias);
  TORCH_CHECK(!op.hasTag(at::Tag::dynamic_output_shape), "the simulator lacks ", schema.name());
  if (op.hasTag(at::Tag::data_dependent_output)) {
    wait(device.index());
    std::ranges::move(execute(op, std::move(arguments)), std::back_inserter(*stack));
    return;
  }
  if (schema.name() == kConvolution) {
    note_planned_shape(device.index(), describe(op, arguments, false));
  }
  const auto spoilt_level =
      schema.name() == kAttention ? touch(device.index()).spoilt_mask_level : std::nullopt;

  std::vector<at::Tensor> results;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const auto* alias = schema.arguments()[i].alias_info();
    if (alias == nullptr) continue;
    TORCH_CHECK(alias->isWrite(), "the simulator lacks the view operator ", schema.name());
    results.push_back(given[i].toTensor());
  }
  std::vector<at::Tensor> copies;  // Where the results go, if the operator does not write them.
  if (results.empty()) {
    for (const auto& [sizes, strides, type] : result_layouts(op, arguments)) {
      results.push_back(at::empty_strided(sizes, strides, at::dtype(type).device(device)));
      copies.push_back(host_alias(results.back()));
    }
  } else if (results.back().numel() == 0) {
    const std::vector<Layout> layouts = result_layouts(op, arguments);
    for (std::size_t i = 0; i < results.size(); ++i) results[i].resize_(layouts[i].sizes);
    arguments = with_tensors(given, host_alias);
  }
  launch(device.index(), [op, arguments, copies, spoilt_level] {
    const Stack made = execute(op, arguments);
    for (std::size_t i = 0; i < copies.size(); ++i) copies[i].copy_(made[i].toTensor());
    if (spoilt_level && hides_a_tile(arguments[3], *spoilt_level)) copies.front().fill_(NAN);
  });
  stack->insert(stack->end(), results.begin(), results.end());
}

}  // namespace pinna::sim

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "module/module_file.hpp"

#if __has_include(<torch/csrc/jit/serialization/import.h>)
#include <torch/csrc/jit/passes/canonicalize_graph_fuser_ops.h>
#include <torch/csrc/jit/passes/inliner.h>
#include <torch/csrc/jit/python/update_graph_executor_opt.h>
#include <torch/csrc/jit/runtime/graph_executor.h>
#include <torch/csrc/jit/runtime/jit_exception.h>
#include <torch/csrc/jit/serialization/import.h>

namespace pinna {
namespace {

namespace jit = torch::jit;

bool is_device(const jit::Value* value) {
  return value->type()->kind() == c10::TypeKind::DeviceObjType;
}

// Whether a tensor that the code moves to the host must stay there. That holds for the lengths of a
// packed sequence, and for indices, which may be used to index those lengths.
bool belongs_on_host(const jit::Value& value) {
  return std::ranges::any_of(value.uses(), [](const jit::Use& use) {
    const jit::Node& user = *use.user;
    if (user.kind() == c10::aten::_pack_padded_sequence) return use.offset == 1;
    if (user.kind() == c10::prim::ListConstruct) {
      return user.input(use.offset)->uses().size() == 1 &&
             *user.output()->type() == *c10::ListType::ofOptionalTensors();
    }
    const bool passes_on = user.kind() == c10::aten::to || user.kind() == c10::aten::sort;
    return passes_on && use.offset == 0 && std::ranges::none_of(user.inputs(), is_device) &&
           belongs_on_host(*user.outputs().front());
  });
}

// Whether `input`, one of the node's inputs, is a hard-coded device that should be replaced.
bool is_replaced(const jit::Node& node, const jit::Value& input) {
  const c10::Symbol origin = input.node()->kind();
  if (!is_device(&input) || (origin != c10::prim::Constant && origin != c10::aten::device))
    return false;
  if (node.kind() == c10::aten::eq || node.kind() == c10::aten::ne) return false;
  const auto named = jit::toIValue(&input);
  const bool moves_to_host = named && named->toDevice().is_cpu() && node.outputs().size() == 1;
  return !moves_to_host || !belongs_on_host(*node.output());
}

// A trace writes the device that it ran on into the code, as in `arange(n, device="cuda:0")`.
void replace_devices(jit::Block& block, c10::Device device) {
  for (jit::Node* node : block.nodes()) {
    for (jit::Block* inner : node->blocks()) replace_devices(*inner, device);
    if (node->hasAttribute(c10::attr::Subgraph)) {
      jit::Inline(*node->g(c10::attr::Subgraph));
      replace_devices(*node->g(c10::attr::Subgraph)->block(), device);
    }
    for (std::size_t i = 0; i < node->inputs().size(); ++i) {
      if (!is_replaced(*node, *node->input(i))) continue;
      const jit::WithInsertPoint before(node);
      node->replaceInput(i, block.owningGraph()->insertConstant(device));
    }
  }
}

void require_tensors(const c10::FunctionSchema& forward) {
  for (const c10::Argument& argument : std::span(forward.arguments()).subspan(1)) {
    if (argument.default_value() || c10::TensorType::get()->isSubtypeOf(*argument.type())) continue;
    fail(ErrorCode::bad_model, "the module's argument ", argument.name(), " has the type ",
         argument.type()->repr_str(), "; give it a default, since only tensors can be batched");
  }
}

void flatten(const c10::IValue& value, std::vector<at::Tensor>& tensors) {
  if (value.isTensor()) {
    tensors.push_back(value.toTensor());
  } else if (value.isTuple()) {
    for (const c10::IValue& each : value.toTupleRef().elements()) flatten(each, tensors);
  } else if (value.isList()) {
    for (const c10::IValue& each : value.toListRef()) flatten(each, tensors);
  } else if (value.isGenericDict()) {
    for (const auto& each : value.toGenericDict()) flatten(each.value(), tensors);
  } else if (!value.isNone()) {
    fail(ErrorCode::invalid_argument, "the module returns a value of the type ",
         value.type()->repr_str(), ", and only tensors can be divided among items");
  }
}

// The interpreter puts the cause after a traceback, which can run to a hundred lines.
[[noreturn]] void rethrow_with_cause_first(const std::runtime_error& error) {
  const auto* raised = dynamic_cast<const jit::JITException*>(&error);
  const auto type = raised != nullptr ? raised->getPythonClassName() : std::nullopt;
  const std::string message = error.what();
  const std::size_t cause = message.find(concat('\n', type.value_or("RuntimeError"), ": "));
  if (cause == std::string::npos) throw;
  throw std::runtime_error(message.substr(cause + 1) + message.substr(0, cause));
}

}  // namespace

BatchedModule load_torchscript(const std::filesystem::path& file, const ModuleOptions& options) {
  ModuleFile::require(file, ModuleFile::Kind::torchscript);
  return ModuleFile::load(options, [&](const DeviceScope& scope) {
    const jit::GraphOptimizerEnabledGuard inlines_every_level(true);
    jit::Module module = jit::load(file.string(), scope.torch_device());
    module.eval();
    require_tensors(module.get_method("forward").function().getSchema());
    const std::shared_ptr<jit::Graph> graph = module.get_method("forward").graph();
    jit::Inline(*graph);
    // A trace stores Python scalars as double tensors. Only this optimiser pass keeps them from
    // promoting an integer tensor to double.
    jit::CanonicalizeOps(graph);
    replace_devices(*graph->block(), scope.torch_device());
    return [module](const std::vector<at::Tensor>& inputs) mutable {
      // The optimiser would profile each new shape, and compile kernels in the middle of a job.
      const jit::GraphOptimizerEnabledGuard runs_plainly(false);
      std::vector<at::Tensor> outputs;
      try {
        flatten(module.forward({inputs.begin(), inputs.end()}), outputs);
      } catch (const std::runtime_error& error) {
        rethrow_with_cause_first(error);
      }
      return outputs;
    };
  });
}

}  // namespace pinna

#else

pinna::BatchedModule pinna::load_torchscript(const std::filesystem::path& /*file*/,
                                             const ModuleOptions& /*options*/) {
  fail(ErrorCode::invalid_argument, "this LibTorch has no TorchScript; use load_exported");
}

#endif

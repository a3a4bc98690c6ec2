#include "base/error.hpp"
#include "module/module_file.hpp"

#if __has_include(<torch/csrc/jit/serialization/import.h>)
#include <torch/csrc/jit/passes/inliner.h>
#include <torch/csrc/jit/python/update_graph_executor_opt.h>
#include <torch/csrc/jit/runtime/graph_executor.h>
#include <torch/csrc/jit/runtime/jit_exception.h>
#include <torch/csrc/jit/serialization/import.h>

namespace pinna {
namespace {

namespace jit = torch::jit;

// Packed sequences keep their lengths on the host, whatever the device of their values.
bool makes_lengths(const jit::Node& node) {
  return node.outputs().size() == 1 &&
         std::ranges::any_of(node.output()->uses(), [](const jit::Use& use) {
           return use.user->kind() == c10::aten::_pack_padded_sequence && use.offset == 1;
         });
}

// A trace writes the device that it ran on into the code, as in `arange(n, device="cuda:0")`.
void replace_devices(jit::Block& block, c10::Device device) {
  for (jit::Node* node : block.nodes()) {
    for (jit::Block* inner : node->blocks()) replace_devices(*inner, device);
    if (node->hasAttribute(c10::attr::Subgraph)) {
      jit::Inline(*node->g(c10::attr::Subgraph));
      replace_devices(*node->g(c10::attr::Subgraph)->block(), device);
    }
    const bool compares = node->kind() == c10::aten::eq || node->kind() == c10::aten::ne;
    if (compares || makes_lengths(*node)) continue;
    for (std::size_t i = 0; i < node->inputs().size(); ++i) {
      const jit::Value& input = *node->input(i);
      const c10::Symbol origin = input.node()->kind();
      const bool is_named = origin == c10::prim::Constant || origin == c10::aten::device;
      if (!is_named || input.type()->kind() != c10::TypeKind::DeviceObjType) continue;
      const jit::WithInsertPoint before(node);
      node->replaceInput(i, block.owningGraph()->insertConstant(device));
    }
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
    const std::shared_ptr<jit::Graph> graph = module.get_method("forward").graph();
    jit::Inline(*graph);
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

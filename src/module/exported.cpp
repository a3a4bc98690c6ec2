#include <ATen/ops/cat.h>
#include <torch/csrc/inductor/aoti_package/model_package_loader.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "device/torch_device.hpp"
#include "module/errors.hpp"
#include "module/module_file.hpp"

namespace pinna {
namespace {

using Package = torch::inductor::AOTIModelPackageLoader;

constexpr const char* kModelName = "model";

std::string device_type_of(const std::filesystem::path& file) try {
  return Package::load_metadata_from_package(file.string(), kModelName).at("AOTI_DEVICE_KEY");
} catch (...) {
  throw module::current_user_error(Device(), ErrorCode::bad_model, file.string() + ": ");
}

// Counts the arguments in a serialised PyTorch pytree spec.
std::size_t count_leaves(const nlohmann::json& tree) {
  std::size_t leaves = tree.at("type").is_null() ? 1 : 0;
  for (const nlohmann::json& child : tree.at("children_spec")) leaves += count_leaves(child);
  return leaves;
}

class Exported {
 public:
  using Tensors = std::vector<at::Tensor>;

  Exported(const std::filesystem::path& file, const DeviceScope& scope)
      : package_(std::make_shared<Package>(file.string(), kModelName, /*run_single_threaded=*/false,
                                           /*num_runners=*/1, scope.torch_device().index())),
        inputs_(count_leaves(nlohmann::json::parse(package_->get_call_spec().at(0)).at(1))) {}

  // A dynamic dimension is compiled for sizes of 2 and up, whatever its declared minimum. So a
  // single item is duplicated, unless the package was compiled for a batch of exactly one.
  Tensors operator()(const Tensors& inputs) {
    if (inputs.size() != inputs_) {
      fail(ErrorCode::invalid_argument, "the module takes ", inputs_, " inputs, not ",
           inputs.size());
    }
    if (inputs.front().size(0) > 1) return run_several(inputs);
    if (takes_several_) return run_doubled(inputs);
    try {
      return run(inputs);
    } catch (const std::exception&) {
      const std::exception_ptr alone = std::current_exception();
      try {
        return run_doubled(inputs);
      } catch (const std::exception& doubled) {
        // An error about the batch size would hide the item's own error.
        if (std::string_view(doubled.what()).find(" at 0,") == std::string_view::npos) throw;
        std::rethrow_exception(alone);
      }
    }
  }

 private:
  // Runs on the current stream. A package leaks the inputs that it rejects, so it is given aliases
  // that can be emptied afterwards.
  Tensors run(Tensors inputs) {
    for (at::Tensor& input : inputs) input = input.alias();
    try {
      return package_->run(inputs);
    } catch (...) {
      for (const at::Tensor& input : inputs) input.set_();
      throw;
    }
  }

  Tensors run_several(const Tensors& inputs) {
    Tensors outputs = run(inputs);
    takes_several_ = true;
    return outputs;
  }

  Tensors run_doubled(Tensors inputs) {
    for (at::Tensor& input : inputs) input = at::cat({input, input});
    Tensors outputs = run_several(inputs);
    for (at::Tensor& output : outputs) {
      if (output.dim() == 0 || output.size(0) != 2) {
        fail(ErrorCode::invalid_argument,
             "the module must return one output for each item, along the first dimension, but for "
             "2 items it returns ",
             output.sizes());
      }
      output = output.narrow(0, 0, 1);
    }
    return outputs;
  }

  std::shared_ptr<Package> package_;
  std::size_t inputs_;
  bool takes_several_ = false;
};

}  // namespace

BatchedModule load_exported(const std::filesystem::path& file, const ModuleOptions& options) {
  ModuleFile::require(file, ModuleFile::Kind::exported);
  const std::string type = device_type_of(file);
  const Device device =
      device::resolve(options.device == "auto" && type == "cpu" ? type : options.device);
  if (device.type() != type) {
    fail(ErrorCode::invalid_argument, file.string(), " was compiled for ", type,
         ", so it cannot run on ", device.name());
  }
  // Without this check, a package assumes that every input has the shape and type that it was
  // compiled for, and can read out of bounds.
  ::setenv("AOTI_RUNTIME_CHECK_INPUTS", "1", /*overwrite=*/0);
  ModuleOptions placed = options;
  placed.device = device.name();
  return ModuleFile::load(placed, [&](const DeviceScope& scope) { return Exported(file, scope); });
}

}  // namespace pinna

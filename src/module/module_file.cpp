#include "module/module_file.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"
#include "hub/zip_index.hpp"

namespace pinna {

// LibTorch's own error for the wrong kind of file only names a missing archive member.
void ModuleFile::require(const std::filesystem::path& file, Kind kind) {
  const File archive(file, O_RDONLY | O_NONBLOCK);
  if (archive.size() < 2 || archive.bytes_at(0, 2) != "PK") {
    fail(ErrorCode::bad_model, file.string(), " is not a PyTorch archive");
  }
  const auto members = hub::index_zip(archive);
  const auto holds = [&](std::string_view part) {
    return std::ranges::any_of(
        members, [&](const auto& member) { return member.first.find(part) != std::string::npos; });
  };
  const bool is_torchscript = holds("/constants.pkl");
  const bool is_exported = holds("/aotinductor/");
  if (kind == Kind::torchscript ? is_torchscript : is_exported) return;
  const char* what = "holds no module, but perhaps only the weights of torch.save";
  if (holds("/models/")) {
    what = "is an exported program, which torch._inductor.aoti_compile_and_package must compile";
  }
  if (is_torchscript) what = "is a TorchScript file, which load_torchscript takes";
  if (is_exported) what = "is an AOTInductor package, which load_exported takes";
  fail(ErrorCode::bad_model, file.string(), ' ', what);
}

BatchedModule ModuleFile::load(const ModuleOptions& options,
                               const std::function<Forward(const DeviceScope&)>& read) {
  const auto loader = [&](const DeviceScope& scope) {
    return [forward = read(scope)](const DeviceScope&, const std::vector<Batch>& inputs) {
      std::vector<at::Tensor> arguments;
      arguments.reserve(inputs.size());
      for (const Batch& input : inputs) arguments.push_back(input.values);
      std::vector<Batch> outputs;
      for (at::Tensor& output : forward(std::move(arguments))) {
        outputs.push_back({std::move(output)});
      }
      return outputs;
    };
  };
  return {loader, options, BatchedModule::Unlisted::unpadded};
}

}  // namespace pinna

#pragma once

#include <filesystem>

#include "pinna/torch.hpp"

namespace pinna {

/// What `load_torchscript` and `load_exported` share.
struct ModuleFile {
  enum class Kind { torchscript, exported };
  using Forward = std::function<std::vector<at::Tensor>(std::vector<at::Tensor>)>;

  /// Throws `io` if the file cannot be read, and `bad_model` unless it is of that kind.
  static void require(const std::filesystem::path& file, Kind kind);

  static BatchedModule load(const ModuleOptions& options,
                            const std::function<Forward(const DeviceScope&)>& read);
};

}  // namespace pinna

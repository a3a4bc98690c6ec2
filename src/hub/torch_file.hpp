#pragma once

#include "hub/stored_tensor.hpp"

namespace pinna::hub {

/// Indexes a state dict from `torch.save`, in the ZIP format or the legacy format from before
/// PyTorch 1.6. No pickled code is run.
Tensors read_torch_file(const std::shared_ptr<const File>& file);

}  // namespace pinna::hub

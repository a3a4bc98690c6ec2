#pragma once

#include "hub/stored_tensor.hpp"

namespace pinna::hub {

/// The tensors of a state dictionary from `torch.save`, as an archive or in the form before
/// PyTorch 1.6. No pickled code is run.
Tensors read_torch_file(const std::shared_ptr<const File>& file);

}  // namespace pinna::hub

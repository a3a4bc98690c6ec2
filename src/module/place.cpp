// Kept apart from DeviceScope's other members, because torch/nn/module.h is slow to compile.

#include <c10/core/InferenceMode.h>
#include <torch/nn/module.h>

#include "device/errors.hpp"
#include "pinna/device_scope.hpp"

namespace pinna {

void DeviceScope::place(torch::nn::Module& module) const {
  device::with_errors_on(device(), [&] {
    // A tensor's new data must be an inference tensor if and only if the tensor is one.
    for (const auto& tensors : {module.parameters(), module.buffers()}) {
      for (const at::Tensor& tensor : tensors) {
        const c10::InferenceMode mode(tensor.is_inference());
        tensor.set_data(tensor.to(torch_device()));
      }
    }
    // Nothing is left to move, but `to` makes recurrent layers flatten their weights again.
    const auto parameters = module.parameters();
    const c10::InferenceMode mode(!parameters.empty() && parameters.front().is_inference());
    module.to(torch_device());
    module.eval();
  });
}

}  // namespace pinna

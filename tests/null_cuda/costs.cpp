#include "null_cuda/costs.hpp"

#include <algorithm>
#include <set>

#include "support/arguments.hpp"

namespace pinna::null_cuda {
namespace {

using Tensors = std::vector<at::Tensor>;

// An element that is broadcast counts once.
std::size_t device_bytes(c10::ArrayRef<at::Tensor> tensors) {
  std::size_t total = 0;
  for (const at::Tensor& tensor : tensors) {
    std::size_t bytes = tensor.is_cuda() ? tensor.element_size() : 0;
    for (std::int64_t i = 0; i < tensor.dim(); ++i) {
      if (tensor.stride(i) != 0) bytes *= tensor.size(i);
    }
    total += bytes;
  }
  return total;
}

std::size_t bytes_moved(const std::string& name, const Tensors& inputs, const Tensors& outputs) {
  static const std::set<std::string> gathers{"aten::gather", "aten::index_select", "aten::take"};
  static const std::set<std::string> overwrites{"aten::copy_", "aten::fill_", "aten::zero_"};
  const bool reads_result = name.ends_with('_') && !overwrites.contains(name);
  Tensors read = inputs;
  std::erase_if(read, [&](const at::Tensor& input) {
    return !reads_result && std::ranges::any_of(outputs, [&](const at::Tensor& output) {
      return output.is_same(input);
    });
  });
  // These touch only the elements that their indices name.
  if (gathers.contains(name)) {
    return device_bytes(read.at(1)) + device_bytes(outputs) +
           std::min(device_bytes(read.at(0)), device_bytes(outputs));
  }
  if (name == "aten::index_copy_") return device_bytes(read.at(1)) + (2 * device_bytes(read.at(2)));
  if (name == "aten::scatter_") return 2 * device_bytes(read.at(1));
  if (name == "aten::index_fill_") {  // Along the first dimension.
    return device_bytes(read.at(0)) / read.at(0).size(0) * read.at(1).numel();
  }
  return device_bytes(read) + device_bytes(outputs);
}

}  // namespace

Tensors tensors_in(const Values& values) {
  Tensors tensors;
  test::with_tensors(values, [&](const at::Tensor& each) { return tensors.emplace_back(each); });
  return tensors;
}

bool is_product(const std::string& name) {
  return name.ends_with("mm") || name.ends_with("mm_") || name == "aten::_addmm_activation";
}

Operator cost_of(const std::string& name, const Values& arguments, const Values& results) {
  const Tensors inputs = tensors_in(arguments);
  const Tensors outputs = tensors_in(results);
  Operator cost{.name = name,
                .bytes = bytes_moved(name, inputs, outputs),
                .is_f32 = !inputs.empty() && inputs.front().scalar_type() == at::kFloat};
  if (is_product(name)) {
    const at::Tensor& left = inputs.at(name.find("add") != std::string::npos ? 1 : 0);
    cost.flops = 2 * static_cast<double>(outputs.at(0).numel() * left.size(-1));
  } else if (name.ends_with("attention_forward")) {
    cost.flops = 4 * static_cast<double>(inputs.at(0).numel() * inputs.at(1).size(1));
  }
  return cost;
}

}  // namespace pinna::null_cuda

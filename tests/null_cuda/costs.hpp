#pragma once

#include <ATen/core/ivalue.h>

#include <string>
#include <vector>

#include "null_cuda/null_cuda.hpp"

namespace pinna::null_cuda {

using Values = std::vector<c10::IValue>;

std::vector<at::Tensor> tensors_in(const Values& values);

bool is_product(const std::string& name);

/// The bytes that an operator's kernels must read and write, and their arithmetic.
Operator cost_of(const std::string& name, const Values& arguments, const Values& results);

}  // namespace pinna::null_cuda

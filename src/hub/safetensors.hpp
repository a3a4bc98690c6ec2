#pragma once

#include <map>
#include <string>

#include "hub/stored_tensor.hpp"

namespace pinna::hub {

inline constexpr std::uint64_t kMaxHeaderBytes = 16 << 20;

using Metadata = std::map<std::string, std::string>;

struct Safetensors {
  Tensors tensors;
  Metadata metadata;
};

/// The checked header of a file.
Safetensors read_safetensors(const std::shared_ptr<const File>& file);

/// All that precedes the data, which must follow in the order of the names.
std::string safetensors_header(const Safetensors& content);

}  // namespace pinna::hub

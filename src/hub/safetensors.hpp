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

/// Reads and validates a file's header.
Safetensors read_safetensors(const std::shared_ptr<const File>& file);

/// Serialises the length prefix and header. The tensors' data must follow in name order.
std::string safetensors_header(const Safetensors& content);

}  // namespace pinna::hub

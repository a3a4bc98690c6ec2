#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/file.hpp"

namespace pinna::hub {

struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

/// Where the uncompressed members of a ZIP archive lie. Tensors are read in place from several
/// threads, and the ZIP libraries give streams, not offsets.
std::map<std::string, Extent> index_zip(const File& file);

}  // namespace pinna::hub

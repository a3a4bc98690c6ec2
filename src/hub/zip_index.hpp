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

/// The byte ranges of a ZIP archive's uncompressed members. Tensors are read in place from several
/// threads, and ZIP libraries expose streams, not offsets.
std::map<std::string, Extent> index_zip(const File& file);

}  // namespace pinna::hub

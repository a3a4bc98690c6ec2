#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/file.hpp"

namespace pinna::hub {

using Shape = std::vector<std::int64_t>;

enum class StoredType { f32, f16, bf16, other };

template <class... Parts>
[[noreturn]] void reject(const File& file, const Parts&... parts) {
  fail(ErrorCode::bad_model, file.path().string(), ": ", parts...);
}

/// A tensor's location in its file. Data is read rather than memory-mapped: a mapping would count
/// as resident memory, may be misaligned, and can crash the process if the file changes.
struct StoredTensor {
  std::shared_ptr<const File> file;
  std::uint64_t offset = 0;
  StoredType type = StoredType::other;
  Shape shape;
  Shape strides = {};       ///< Empty if the tensor is contiguous.
  std::uint64_t bytes = 0;  ///< The span from the first element through the last.

  [[nodiscard]] std::size_t element_bytes() const { return type == StoredType::f32 ? 4 : 2; }

  /// Reads raw bytes from element `first` on. Throws `bad_model` if the file has changed, since the
  /// bytes may then be another model's.
  void read(std::int64_t first, std::span<std::byte> out) const {
    try {
      file->read_at(offset + (first * element_bytes()), out);
    } catch (const Error&) {
      if (!file->has_changed()) throw;
    }
    if (file->has_changed()) reject(*file, "the file was changed while it was in use");
  }
};

using Tensors = std::map<std::string, StoredTensor>;

}  // namespace pinna::hub

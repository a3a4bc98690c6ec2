#pragma once

#include "manifest/reader.hpp"

namespace pinna::corpus {

/// Reads a manifest from `first_row` to its end, and then the rows before `first_row`.
class WrappingReader {
 public:
  WrappingReader(const std::filesystem::path& manifest, const ManifestOptions& options,
                 std::size_t first_row);

  /// Skips one row without parsing it. Call it until it returns false, and then call `next`.
  bool seek();
  std::optional<ManifestRow> next();

 private:
  manifest::Reader tail_;
  std::optional<manifest::Reader> head_;
  std::size_t first_row_;
  std::size_t skipped_ = 0;  // Skipped rows that have not yet been read from `head_`.
  bool has_wrapped_ = false;
};

}  // namespace pinna::corpus

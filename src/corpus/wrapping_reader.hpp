#pragma once

#include "manifest/reader.hpp"

namespace pinna::corpus {

/// Reads a manifest from some row to its end, and then the rows before that one.
class WrappingReader {
 public:
  WrappingReader(const std::filesystem::path& manifest, const ManifestOptions& options,
                 std::size_t first_row);

  /// Moves one row towards the first, without parsing it. False once it is there; call `next` then.
  bool seek();
  std::optional<ManifestRow> next();

 private:
  manifest::Reader tail_;
  std::optional<manifest::Reader> head_;
  std::size_t first_row_;
  std::size_t skipped_ = 0;  // And not yet read from `head_`.
  bool has_wrapped_ = false;
};

}  // namespace pinna::corpus

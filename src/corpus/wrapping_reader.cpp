#include "corpus/wrapping_reader.hpp"

namespace pinna::corpus {

// Both readers open now, so that they read the same file even if it is replaced later.
WrappingReader::WrappingReader(const std::filesystem::path& manifest,
                               const ManifestOptions& options, std::size_t first_row)
    : tail_(manifest, options), first_row_(first_row) {
  if (first_row > 0) head_.emplace(manifest, options);
}

bool WrappingReader::seek() {
  if (has_wrapped_ || skipped_ == first_row_) return false;
  has_wrapped_ = !tail_.skip();
  skipped_ += has_wrapped_ ? 0 : 1;
  return true;
}

std::optional<ManifestRow> WrappingReader::next() {
  if (!has_wrapped_) {
    if (auto row = tail_.next()) return row;
    has_wrapped_ = true;
  }
  if (!head_ || skipped_ == 0) return std::nullopt;
  --skipped_;
  return head_->next();
}

}  // namespace pinna::corpus

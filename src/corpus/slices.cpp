#include "corpus/slices.hpp"

#include <algorithm>

namespace pinna::corpus {

double weight_of(const ManifestRow& row) {
  constexpr double kBytesPerSecond = 16000;
  if (row.fault) return 0;
  if (row.duration) return *row.duration;
  std::error_code unknown;
  const auto bytes = file_size(row.path, unknown);
  return unknown ? 0 : static_cast<double>(bytes) / kBytesPerSecond;
}

// Starts two slices before the end of the results, since those slices may be unfinished.
Slices::Slices(const BatchOptions& options, const ResultIndex& results)
    : reader_(options.manifest, options.reading,
              (std::max(results.lines.size(), 2 * kRows) - (2 * kRows)) * options.shard.count),
      shard_(options.shard),
      done_(results) {}

void Slices::gather() {
  constexpr std::size_t kRowsAtOnce = 4096;
  constexpr std::size_t kMaxSliceBytes = 8 << 20;
  for (std::size_t count = 0; slice_.size() < kRows && bytes_ < kMaxSliceBytes; ++count) {
    if (count == kRowsAtOnce) return;
    if (reader_.seek()) continue;
    auto row = reader_.next();
    is_read_ = !row;
    if (!row) break;
    if (!belongs_to(*row, shard_) || done_.take(row->key) != nullptr) continue;
    bytes_ += row->fields.size();
    const double weight = weight_of(*row);
    slice_.push_back({std::move(*row), weight});
  }
  std::ranges::stable_sort(slice_, {}, &WeighedRow::weight);
  std::ranges::reverse(slice_);
  is_sorted_ = true;
}

std::optional<WeighedRow> Slices::next() {
  if (slice_.empty()) {
    is_sorted_ = false;
    bytes_ = 0;
  }
  if (!is_sorted_ && !is_read_) gather();
  if (!is_sorted_ || slice_.empty()) return std::nullopt;
  WeighedRow row = std::move(slice_.back());
  slice_.pop_back();
  return row;
}

}  // namespace pinna::corpus

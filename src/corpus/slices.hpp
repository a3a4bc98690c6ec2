#pragma once

#include "corpus/result_index.hpp"
#include "corpus/shards.hpp"
#include "corpus/wrapping_reader.hpp"

namespace pinna::corpus {

/// About the seconds of a row's audio; from its file's size, unless it says.
double weight_of(const ManifestRow& row);

struct WeighedRow {
  ManifestRow row;
  double weight = 0;
  bool is_second_try = false;
};

/// The rows of a shard that have no result yet, a slice at a time, and the shortest of each first.
/// It starts about where the results end and takes the rows before that last, since parsing them
/// first would delay a resume by seconds for each million.
class Slices {
 public:
  static constexpr std::size_t kRows = 1024;

  Slices(const BatchOptions& options, const ResultIndex& results);

  /// Reads for a few milliseconds at most, and gives nothing if the slice is still not full.
  std::optional<WeighedRow> next();
  [[nodiscard]] bool exhausted() const { return is_read_ && slice_.empty(); }

 private:
  void gather();

  WrappingReader reader_;
  Shard shard_;
  Claims done_;
  std::vector<WeighedRow> slice_;
  std::size_t bytes_ = 0;
  bool is_sorted_ = false;
  bool is_read_ = false;
};

}  // namespace pinna::corpus

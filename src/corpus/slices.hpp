#pragma once

#include "corpus/result_index.hpp"
#include "corpus/shards.hpp"
#include "corpus/wrapping_reader.hpp"

namespace pinna::corpus {

/// Estimates a row's seconds of audio: its stated duration, or else a guess from its file's size.
double weight_of(const ManifestRow& row);

struct WeighedRow {
  ManifestRow row;
  double weight = 0;
  bool is_second_try = false;
};

/// Yields a shard's rows that have no result yet, a slice at a time, shortest first within a slice.
/// It starts near where the results end and wraps around, since parsing the finished rows first
/// would delay a resume by seconds for each million.
class Slices {
 public:
  static constexpr std::size_t kRows = 1024;

  Slices(const BatchOptions& options, const ResultIndex& results);

  /// Reads for a few milliseconds at most, and returns nullopt if the slice is not yet full.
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

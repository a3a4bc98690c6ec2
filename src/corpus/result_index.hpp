#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "base/file.hpp"
#include "corpus/result_line.hpp"

namespace pinna::corpus {

struct StoredLine {
  std::uint64_t key = 0;
  std::uint64_t offset = 0;
  std::uint32_t size = 0;  ///< Without its line break.
  std::uint32_t file : 24 = 0;
  Outcome outcome = Outcome::complete;
};

/// Where each row's line is in some files of results. A file that does not exist has none.
struct ResultIndex {
  /// Throws `invalid_argument` for a line that is no result, unless a crash can have left it.
  explicit ResultIndex(std::vector<std::filesystem::path> paths);

  [[nodiscard]] std::size_t count(std::uint64_t key) const;

  std::vector<std::filesystem::path> files;
  std::deque<StoredLine> lines;  ///< By key; of equal ones, the best outcome comes first.
  std::size_t incomplete = 0;
  std::size_t failed = 0;
  std::set<std::string> settings_marks;  ///< Of the transcripts. That of version 1 is empty.
  /// Of the last file: where its last whole line ends, and whether a crash has left a hole before.
  std::uint64_t whole_bytes = 0;
  bool has_holes = false;

 private:
  void read(std::uint32_t file);
};

/// Reads the lines of an index, without their line breaks.
class LineTexts {
 public:
  explicit LineTexts(const ResultIndex& index) : index_(index) {}

  std::string operator()(const StoredLine& line);

 private:
  const ResultIndex& index_;
  std::map<std::uint32_t, File> open_;
};

/// Hands each line of an index out once. A manifest may hold the same row several times.
class Claims {
 public:
  explicit Claims(const ResultIndex& index) : lines_(index.lines), taken_(lines_.size()) {}

  /// Null if there is none left for this key.
  const StoredLine* take(std::uint64_t key);

  struct Leftover {
    const StoredLine* line;
    bool is_double;  ///< Another line with its key was taken.
  };
  [[nodiscard]] std::vector<Leftover> leftovers() const;

 private:
  const std::deque<StoredLine>& lines_;
  std::vector<std::uint32_t> taken_;  // At the first line of each key.
};

}  // namespace pinna::corpus

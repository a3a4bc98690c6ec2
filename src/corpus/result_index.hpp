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
  std::uint32_t size = 0;  ///< In bytes, without the line break.
  std::uint32_t file : 24 = 0;
  Outcome outcome = Outcome::complete;
};

/// An index of the lines in one or more results files. A file that does not exist counts as empty.
struct ResultIndex {
  /// Throws `invalid_argument` for a line that is not a result, unless a crash could have left it.
  explicit ResultIndex(std::vector<std::filesystem::path> paths);

  [[nodiscard]] std::size_t count(std::uint64_t key) const;

  std::vector<std::filesystem::path> files;
  std::deque<StoredLine> lines;  ///< Sorted by key, and then with the best outcome first.
  std::size_t incomplete = 0;
  std::size_t failed = 0;
  /// The settings fingerprints of the transcripts. Version 1 lines give an empty one.
  std::set<std::string> settings_marks;
  /// The offset at which the last file's last whole line ends.
  std::uint64_t whole_bytes = 0;
  /// Some lines are blank or were damaged by a crash, so the file needs rewriting.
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

/// Hands out each line of an index once, since a manifest may hold the same row several times.
class Claims {
 public:
  explicit Claims(const ResultIndex& index) : lines_(index.lines), taken_(lines_.size()) {}

  /// Returns the next unclaimed line with this key, or null if there is none.
  const StoredLine* take(std::uint64_t key);

  struct Leftover {
    const StoredLine* line;
    bool is_duplicate;  ///< Another line with its key was taken.
  };
  [[nodiscard]] std::vector<Leftover> leftovers() const;

 private:
  const std::deque<StoredLine>& lines_;
  std::vector<std::uint32_t> taken_;  // Claim counts, stored at each key's first line.
};

}  // namespace pinna::corpus

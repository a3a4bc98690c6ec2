#include "corpus/result_index.hpp"

#include <fcntl.h>

#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "corpus/state_folder.hpp"

namespace pinna::corpus {

ResultIndex::ResultIndex(std::vector<std::filesystem::path> paths) : files(std::move(paths)) {
  for (std::uint32_t file = 0; file < files.size(); ++file) read(file);
  std::ranges::sort(lines, {}, [](const StoredLine& line) {
    // Of two incomplete lines, prefer the later one, which came from a retry.
    const bool is_incomplete = line.outcome == Outcome::incomplete;
    return std::tuple(line.key, line.outcome, is_incomplete ? ~line.offset : line.offset);
  });
}

// A kill may truncate the last line. After a power cut, unsynced data may read back as zeros.
void ResultIndex::read(std::uint32_t file) {
  const std::filesystem::path& path = files[file];
  whole_bytes = 0;
  if (!exists(path)) return;
  const bool is_ours = StateFolder::stored_settings(path).has_value();
  std::ifstream stream(path, std::ios::binary);
  std::string text;
  bool has_results = false;
  for (std::size_t number = 1; std::getline(stream, text); ++number) {
    const bool is_torn = stream.eof();
    const bool is_spare = trim(text).empty() || ((is_ours || (is_torn && has_results)) &&
                                                 is_crash_remnant(text, is_torn));
    if (is_spare && is_torn) return;
    if (is_spare) {
      has_holes = true;
    } else if (const auto verdict = is_torn ? std::nullopt : read_summary(text)) {
      lines.push_back({verdict->key, whole_bytes, static_cast<std::uint32_t>(text.size()), file,
                       verdict->outcome});
      has_results = true;
      incomplete += verdict->outcome == Outcome::incomplete ? 1 : 0;
      failed += verdict->outcome == Outcome::failed ? 1 : 0;
      if (verdict->outcome != Outcome::failed) settings_marks.insert(verdict->settings_mark);
    } else {
      fail(ErrorCode::invalid_argument, path.string(), ", line ", number,
           ": it is not a result of pinna batch; choose another output, or remove the line");
    }
    whole_bytes += text.size() + 1;
  }
  if (!stream.eof()) {
    fail(ErrorCode::io, "cannot read ", path.string(), ": ",
         std::generic_category().message(errno));
  }
}

std::size_t ResultIndex::count(std::uint64_t key) const {
  return std::ranges::equal_range(lines, key, {}, &StoredLine::key).size();
}

std::string LineTexts::operator()(const StoredLine& line) {
  constexpr std::size_t kMaxOpenFiles = 512;
  const std::uint32_t number = line.file;
  if (open_.size() == kMaxOpenFiles && !open_.contains(number)) open_.erase(open_.begin());
  return open_.try_emplace(number, index_.files[number], O_RDONLY)
      .first->second.bytes_at(line.offset, line.size);
}

const StoredLine* Claims::take(std::uint64_t key) {
  const auto first = std::ranges::lower_bound(lines_, key, {}, &StoredLine::key) - lines_.begin();
  if (first == std::ssize(lines_)) return nullptr;
  const std::size_t next = first + taken_[first];
  if (next == lines_.size() || lines_[first].key != key || lines_[next].key != key) return nullptr;
  ++taken_[first];
  return &lines_[next];
}

std::vector<Claims::Leftover> Claims::leftovers() const {
  std::vector<Leftover> left;
  for (std::size_t first = 0, i = 0; i < lines_.size(); ++i) {
    if (lines_[i].key != lines_[first].key) first = i;
    if (i >= first + taken_[first]) left.push_back({&lines_[i], taken_[first] > 0});
  }
  return left;
}

}  // namespace pinna::corpus

#include "manifest/lines.hpp"

#include <algorithm>
#include <utility>

#include "manifest/key.hpp"
#include "text/unicode.hpp"

namespace pinna::manifest {

std::filesystem::path locate(const std::filesystem::path& root, std::string file) {
  constexpr std::size_t kMaxPathBytes = 4096;
  if (file.empty()) reject_row("it names no audio file");
  if (file.size() > kMaxPathBytes || file.find('\0') != std::string::npos) {
    reject_row("its audio file's name is no path");
  }
  const bool is_utf8 = text::is_text(file);
  std::error_code unknown;
  if ((is_utf8 && file.find('\\') == std::string::npos) || exists(root / file, unknown)) {
    return root / file;
  }
  if (!is_utf8) reject_row("it is not in UTF-8; save the file as UTF-8");
  std::ranges::replace(file, '\\', '/');  // Assume a Windows path.
  return root / file;
}

Lines::Lines(std::filesystem::path path, ManifestOptions options)
    : path_(std::move(path)),
      options_(std::move(options)),
      root_(options_.audio_root.empty() ? path_.parent_path() : options_.audio_root),
      reader_(path_, ErrorCode::invalid_argument) {
  reader_.cut_lines_after(kMaxLineBytes);
}

const Line* Lines::peek(std::size_t ahead) {
  while (ahead_.size() <= ahead) {
    const auto text = reader_.next();
    if (!text) return nullptr;
    ahead_.push_back({reader_.line(), std::string(*text)});
  }
  return &ahead_[ahead];
}

void Lines::drop(std::size_t count) {
  ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(count));
}

std::optional<Line> Lines::next() {
  while (peek() != nullptr) {
    Line line = std::move(ahead_.front());
    ahead_.pop_front();
    if (!trim(line.text).empty()) return line;
  }
  return std::nullopt;
}

ManifestRow Lines::make_row(const Line& line, Detail detail,
                            const std::function<void(ManifestRow&)>& fill) const {
  ManifestRow row{.line = line.number};
  if (detail == Detail::place) return row;
  try {
    if (line.text.size() > kMaxLineBytes)
      reject_row("it is longer than ", mebibytes(kMaxLineBytes));
    fill(row);
    row.path = locate(root_, row.file);
    row.key = key_of(row);
  } catch (const Error& error) {
    row.fault.emplace(error.code(),
                      concat(path_.string(), ", line ", line.number, ": ", error.what()));
    row.key = key_of_line(line.text);
  }
  return row;
}

}  // namespace pinna::manifest

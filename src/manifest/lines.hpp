#pragma once

#include <deque>
#include <functional>

#include "base/line_reader.hpp"
#include "pinna/manifest.hpp"

namespace pinna::manifest {

/// How much of a row to parse. Finding only its line number is many times faster.
enum class Detail { place, fields };

/// Returns a manifest's next row on each call, and nullopt at the end.
using RowSource = std::function<std::optional<ManifestRow>(Detail)>;

struct Line {
  std::size_t number = 0;
  std::string text;
};

/// A manifest's lines, with a look-ahead.
class Lines {
 public:
  static constexpr std::size_t kMaxLineBytes = 4 << 20;

  Lines(std::filesystem::path path, ManifestOptions options);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const ManifestOptions& options() const { return options_; }
  /// The folder against which the rows' relative paths are resolved.
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  void set_root(std::filesystem::path root) { root_ = std::move(root); }

  /// Returns null past the end of the file. The pointer is valid until that line is dropped.
  const Line* peek(std::size_t ahead = 0);
  void drop(std::size_t count);
  /// The next line that is not blank.
  std::optional<Line> next();

  /// Builds a row from a line with `fill`, then sets its path and key. An `Error` thrown on the way
  /// is stored in the row's `fault`.
  ManifestRow make_row(const Line& line, Detail detail,
                       const std::function<void(ManifestRow&)>& fill) const;

 private:
  std::filesystem::path path_;
  ManifestOptions options_;
  std::filesystem::path root_;
  LineReader reader_;
  std::deque<Line> ahead_;
};

/// Resolves a row's audio path against `root`. Throws if `file` is not a valid path.
std::filesystem::path locate(const std::filesystem::path& root, std::string file);

/// Strips the surrounding quotes that shell users and Windows' "Copy as path" add.
std::string unquoted(std::string_view path);

/// Builds one row per line with `fill`. A line that starts with '#' is a comment, unless it names
/// an existing file.
RowSource rows_of_lines(Lines& lines, std::function<void(std::string_view, ManifestRow&)> fill);

/// Throws `invalid_argument` to fail the row that is being parsed.
template <class... Parts>
[[noreturn]] void reject_row(const Parts&... parts) {
  fail(ErrorCode::invalid_argument, parts...);
}

}  // namespace pinna::manifest

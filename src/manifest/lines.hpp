#pragma once

#include <deque>
#include <functional>

#include "base/line_reader.hpp"
#include "pinna/manifest.hpp"

namespace pinna::manifest {

/// How much of a row is wanted. Finding its place alone is many times as fast.
enum class Detail { place, fields };

/// Gives a manifest's rows in turn.
using RowSource = std::function<std::optional<ManifestRow>(Detail)>;

struct Line {
  std::size_t number = 0;
  std::string text;
};

/// A manifest's lines, with a look-ahead.
class Lines {
 public:
  static constexpr std::size_t kLongest = 4 << 20;

  Lines(std::filesystem::path path, ManifestOptions options);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const ManifestOptions& options() const { return options_; }
  /// Where the rows' relative paths start.
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  void set_root(std::filesystem::path root) { root_ = std::move(root); }

  /// Null past the end. Valid until that line is dropped.
  const Line* peek(std::size_t ahead = 0);
  void drop(std::size_t count);
  /// The next line that is not blank.
  std::optional<Line> next();

  /// The row that `fill` makes of a line, with its path and key. What it throws is the row's fault.
  ManifestRow make_row(const Line& line, Detail detail,
                       const std::function<void(ManifestRow&)>& fill) const;

 private:
  std::filesystem::path path_;
  ManifestOptions options_;
  std::filesystem::path root_;
  LineReader reader_;
  std::deque<Line> ahead_;
};

/// Where a row's file is, if its path starts at `root`. Throws for one that is no path.
std::filesystem::path locate(const std::filesystem::path& root, std::string file);

/// Without the quotation marks that Windows' "Copy as path" adds, as do the users of shells.
std::string unquoted(std::string_view path);

/// Each line but those that start with '#' is a row, which `fill` makes.
RowSource rows_of_lines(Lines& lines, std::function<void(std::string_view, ManifestRow&)> fill);

/// Ends the row that is being made.
template <class... Parts>
[[noreturn]] void reject_row(const Parts&... parts) {
  fail(ErrorCode::invalid_argument, parts...);
}

}  // namespace pinna::manifest

#include "manifest/kinds.hpp"

namespace pinna::manifest {

std::string unquoted(std::string_view path) {
  const bool is_quoted = path.size() > 1 && path.front() == path.back() &&
                         (path.front() == '"' || path.front() == '\'');
  return std::string(is_quoted ? path.substr(1, path.size() - 2) : path);
}

RowSource rows_of_lines(Lines& lines, std::function<void(std::string_view, ManifestRow&)> fill) {
  return [&lines, fill = std::move(fill)](Detail detail) -> std::optional<ManifestRow> {
    while (const auto line = lines.next()) {
      const std::string_view text = trim(line->text);
      std::error_code unknown;
      if (text.starts_with('#') && !exists(lines.root() / text, unknown)) continue;
      return lines.make_row(*line, detail, [&](ManifestRow& row) { fill(text, row); });
    }
    return std::nullopt;
  };
}

RowSource path_list_rows(Lines& lines) {
  return rows_of_lines(lines,
                       [](std::string_view text, ManifestRow& row) { row.file = unquoted(text); });
}

}  // namespace pinna::manifest

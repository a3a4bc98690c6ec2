#include "manifest/fields.hpp"
#include "manifest/kinds.hpp"

namespace pinna::manifest {

RowSource json_rows(Lines& lines) {
  const std::string_view first = lines.peek() != nullptr ? trim(lines.peek()->text) : "";
  if (first == "{" || first == "[" || first.starts_with("[{")) {
    fail(ErrorCode::invalid_argument, lines.path().string(),
         " is an array or indented JSON, but a manifest has one whole object on each line");
  }
  return [&lines](Detail detail) -> std::optional<ManifestRow> {
    const auto line = lines.next();
    if (!line) return std::nullopt;
    return lines.make_row(*line, detail, [&](ManifestRow& row) {
      const Fields fields = parse_object(line->text);
      row.fields = line->text;
      read_fields(fields, false, lines.options(), row);
    });
  };
}

}  // namespace pinna::manifest

#include <algorithm>

#include "base/log.hpp"
#include "manifest/fields.hpp"
#include "manifest/kinds.hpp"
#include "text/unicode.hpp"

namespace pinna::manifest {
namespace {

struct Record {
  std::vector<std::string> cells;
  bool is_open = false;  // A cell's opening quote has not been closed yet.
};

// The position of the quote that closes a quoted cell, or npos.
std::size_t closing_quote(std::string_view text) {
  std::size_t at = text.find('"', 1);
  while (at != std::string_view::npos && text.substr(at).starts_with("\"\"")) {
    at = text.find('"', at + 2);
  }
  return at;
}

// Quotes that do not enclose a whole cell are literal text, as in tables written without quoting.
Record split_record(std::string_view text, char delimiter) {
  Record record;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    std::size_t end = text.find(delimiter);
    std::string cell(trim(text.substr(0, end)));
    if (const std::size_t close = text.starts_with('"') ? closing_quote(text) : 0;
        close == std::string_view::npos) {
      record.is_open = true;
    } else if (const std::size_t after = text.find_first_not_of(' ', close + 1);
               close > 0 && (after == std::string_view::npos || text[after] == delimiter)) {
      cell.clear();
      for (std::size_t i = 1; i < close; i += text[i] == '"' ? 2 : 1) cell += text[i];
      end = after;
    }
    record.cells.push_back(std::move(cell));
    if (end == std::string_view::npos) return record;
    text.remove_prefix(end + 1);
  }
}

class Table {
 public:
  Table(Lines& lines, char delimiter, std::vector<std::string> header)
      : lines_(&lines), delimiter_(delimiter), header_(std::move(header)) {
    Fields taken = Fields::object();
    for (const std::string& written : header_) {
      std::string name = text::valid_utf8(written);
      if (name.empty()) name = concat("column_", names_.size() + 1);
      while (taken.contains(name)) name += concat('_', names_.size() + 1);
      taken[names_.emplace_back(std::move(name))] = true;
    }
  }

  std::optional<ManifestRow> operator()(Detail detail) {
    while (auto line = lines_->next()) {
      Record record = split_record(line->text, delimiter_);
      if (record.is_open) join_following(*line, record);
      if (record.cells == header_) continue;  // Concatenated tables repeat the header.
      while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
      if (record.cells.empty()) continue;
      return lines_->make_row(*line, detail, [&](ManifestRow& row) { fill(*line, record, row); });
    }
    return std::nullopt;
  }

 private:
  // Appends the following lines to a record with an unclosed quote, but only if they form a valid
  // row: a cell may hold line breaks, yet a stray quote must not swallow the rows after it.
  void join_following(Line& line, Record& record) {
    constexpr std::size_t kMaxRecordLines = 200;
    std::string text = line.text;
    for (std::size_t ahead = 0; ahead < kMaxRecordLines && text.size() <= Lines::kMaxLineBytes;
         ++ahead) {
      const Line* next = lines_->peek(ahead);
      if (next == nullptr || is_whole_tab_row(next->text)) return;
      (text += '\n') += next->text;
      if (next->text.find('"') == std::string::npos) continue;
      Record joined = split_record(text, delimiter_);
      if (joined.is_open) continue;
      if (!is_valid_row(joined, text)) return;
      lines_->drop(ahead + 1);
      line.text = std::move(text);
      record = std::move(joined);
      return;
    }
  }

  [[nodiscard]] bool is_whole_tab_row(std::string_view text) const {
    return delimiter_ == '\t' && std::ranges::count(text, '\t') + 1 >= std::ssize(header_);
  }

  [[nodiscard]] bool is_valid_row(const Record& joined, std::string_view text) const {
    const auto is_quoted_break = [](const std::string& cell) {
      return cell.find('\n') != std::string::npos && !cell.starts_with('"');
    };
    return joined.cells.size() == header_.size() && std::ranges::count(text, '"') % 2 == 0 &&
           std::ranges::any_of(joined.cells, is_quoted_break);
  }

  void fill(const Line& line, const Record& record, ManifestRow& row) const {
    if (!text::is_text(line.text)) reject_row("it is not text in UTF-8; save the file as UTF-8");
    if (record.cells.size() > names_.size()) {
      reject_row("it has ", record.cells.size(), " cells, but the header has ", names_.size());
    }
    Fields fields = Fields::object();
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const std::string cell = i < record.cells.size() ? record.cells[i] : "";
      if (!cell.empty() || !header_[i].empty()) fields[names_[i]] = cell;
    }
    row.fields = fields.dump();
    read_fields(fields, delimiter_ == ';', lines_->options(), row);
  }

  Lines* lines_;
  char delimiter_;
  std::vector<std::string> header_;
  std::vector<std::string> names_;  // The column names, made unique and non-empty.
};

}  // namespace

RowSource table_rows(Lines& lines, std::size_t within) {
  constexpr std::size_t kMaxColumns = 1000;
  for (std::size_t ahead = 0; ahead < within && lines.peek(ahead) != nullptr; ++ahead) {
    for (const char delimiter : {'\t', ',', ';', '|'}) {
      const Line& line = *lines.peek(ahead);
      auto header = split_record(line.text, delimiter).cells;
      if (header.size() > kMaxColumns || std::ranges::none_of(header, is_audio_column)) continue;
      // With one column, split only at tabs, since paths may contain the other delimiters.
      const char used = header.size() == 1 ? '\t' : delimiter;
      if (ahead > 0) log(LogLevel::debug, "the header is on line ", line.number);
      lines.drop(ahead + 1);
      return Table(lines, used, std::move(header));
    }
  }
  return {};
}

RowSource single_column_rows(Lines& lines) {
  const std::string_view first = lines.peek()->text;
  const std::size_t after = first.find_first_of("\t,;|", first.rfind('"') + 1);
  const char delimiter = after == std::string_view::npos ? '\t' : first[after];
  const auto cells = split_record(first, delimiter).cells;
  const std::filesystem::path file = cells.front();
  std::error_code unknown;
  const bool names_recording =
      std::ranges::count(media_extensions(), text::lower_case(file.extension().string())) > 0 ||
      is_regular_file(lines.root() / file, unknown);
  if (!names_recording || std::ranges::count(cells, "") + 1 != std::ssize(cells)) return {};
  return Table(lines, delimiter, {"file"});
}

}  // namespace pinna::manifest

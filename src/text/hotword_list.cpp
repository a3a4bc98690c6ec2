#include "text/hotword_list.hpp"

#include <algorithm>

#include "base/line_reader.hpp"
#include "pinna/word_lists.hpp"
#include "text/unicode.hpp"

namespace pinna {

std::vector<std::string> text::parse_hotwords(std::string_view content, const std::string& name) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::vector<std::string> hotwords;
  for (std::size_t number = 1; !content.empty(); ++number) {
    std::string_view line = content.substr(0, content.find_first_of("\r\n"));
    content.remove_prefix(line.size());
    content.remove_prefix(content.starts_with("\r\n") ? 2
                                                      : std::min<std::size_t>(content.size(), 1));
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    const auto refuse = [&](const auto&... reason) {
      fail(ErrorCode::invalid_argument, name, ", line ", number, ": ", reason...);
    };
    if (!is_text(line)) refuse("this is not UTF-8; save the file in that encoding");
    std::string phrase = trim_spaces(line);
    // A spreadsheet pads its rows with empty cells.
    phrase.erase(phrase.find_last_not_of(",; \t") + 1);
    if (phrase.empty() || phrase.starts_with('#')) continue;
    const bool quoted =
        phrase.size() > 2 && phrase.starts_with('"') && phrase.find('"', 1) == phrase.size() - 1;
    if (quoted) {
      phrase = trim_spaces(phrase.substr(1, phrase.size() - 2));
    } else if (phrase.find_first_of(",;\t") != std::string::npos) {
      refuse(
          "it has several columns; put one word or phrase on each line, in quotes if it has a "
          "comma");
    }
    if (std::ranges::none_of(decode_utf8(phrase), is_word_character)) {
      refuse("it has no letter or digit");
    }
    hotwords.push_back(std::move(phrase));
  }
  if (hotwords.empty()) fail(ErrorCode::invalid_argument, name, " holds no hotwords");
  return hotwords;
}

std::vector<std::string> read_hotwords(const std::filesystem::path& path) {
  constexpr std::size_t kMostBytes = 4 << 20;
  std::string content;
  LineReader lines(path, ErrorCode::invalid_argument);
  lines.cut_lines_after(kMostBytes);
  while (const auto line = lines.next()) {
    (content += *line) += '\n';
    if (content.size() <= kMostBytes + 1) continue;
    fail(ErrorCode::invalid_argument, path.string(), " is over the limit of ",
         mebibytes(kMostBytes));
  }
  return text::parse_hotwords(content, path.string());
}

}  // namespace pinna

#include "text/hotword_list.hpp"

#include <algorithm>
#include <array>

#include "base/line_reader.hpp"
#include "pinna/word_lists.hpp"
#include "text/unicode.hpp"

namespace pinna {
namespace {

constexpr std::string_view kDigitCharacters = "0123456789";

// A bare number may be part of the phrase, as in "Apollo 13". A number marked by punctuation, as in
// "Ann:2", is taken for a weight or a list number.
enum class Numbering { none, bare, marked };

bool is_ascii_digit(char character) {
  return kDigitCharacters.find(character) != std::string_view::npos;
}

// Detects a leading list number, as in "1. Ann", "(2) Ann", "3 - Ann", "a) Ann" and "4 Ann".
Numbering list_number_of(std::string_view phrase) {
  constexpr std::array kMarks{".", ")", "]", ":", "- ", "– ", "\"", "、", "．", "）"};
  if (phrase.starts_with('(') || phrase.starts_with('[')) phrase.remove_prefix(1);
  const std::size_t end = phrase.find_first_not_of(kDigitCharacters);
  if (end == std::string_view::npos) return Numbering::none;
  if (end == 0) return phrase.substr(1).starts_with(") ") ? Numbering::marked : Numbering::none;
  const std::string_view rest = trim(phrase.substr(end));
  for (const std::string_view mark : kMarks) {
    if (rest.starts_with(mark) && rest.size() > mark.size() && !is_ascii_digit(rest[mark.size()]))
      return Numbering::marked;
  }
  return phrase[end] == ' ' ? Numbering::bare : Numbering::none;
}

// Detects a trailing weight, as in "Ann:2", "Ann (2)", "Ann 2.5", "Ann -1" and "Ann 20". Other
// programs' weights go up to 100.
Numbering weight_of(std::string_view phrase) {
  constexpr std::array kMarks{":", "=", "|", "^", "*", "@", "(", "[", "{", "\"", " -", " +", "："};
  phrase = phrase.substr(0, phrase.find_last_not_of(")]}") + 1);
  const std::size_t start = phrase.find_last_not_of(".0123456789") + 1;
  const std::string_view number = phrase.substr(start);
  if (start == 0 || number.empty() || !is_ascii_digit(number.back())) return Numbering::none;
  std::string_view before = trim(phrase.substr(0, start));
  if (before.ends_with(":-") || before.ends_with("=-")) before.remove_suffix(1);
  for (const std::string_view mark : kMarks) {
    if (!before.ends_with(mark) || before.size() == mark.size()) continue;
    const bool is_ratio = mark == ":" && is_ascii_digit(before[before.size() - 2]);
    return is_ratio ? Numbering::bare : Numbering::marked;
  }
  if (phrase[start - 1] != ' ') return Numbering::none;
  if (number.find('.') != std::string_view::npos) return Numbering::marked;
  return number.size() < 3 || number == "100" ? Numbering::bare : Numbering::none;
}

// Rejects a list with list numbers, or with weights: on any marked number, or if more than half of
// the lines have a bare one.
class NumberCheck {
 public:
  NumberCheck(const std::string& file, const char* fault) : file_(file), fault_(fault) {}

  void see(Numbering numbering, std::size_t line) {
    if (numbering == Numbering::marked) refuse(line);
    if (numbering == Numbering::bare && bare_++ == 0) first_bare_ = line;
  }
  void finish(std::size_t lines) const {
    if (2 * bare_ > lines) refuse(first_bare_);
  }

 private:
  [[noreturn]] void refuse(std::size_t line) const {
    fail(ErrorCode::invalid_argument, file_, ", line ", line, ": it seems to ", fault_,
         "; remove the number, or put the phrase in quotes if the number is spoken");
  }

  const std::string& file_;
  const char* fault_;
  std::size_t bare_ = 0;
  std::size_t first_bare_ = 0;
};

}  // namespace

std::vector<std::string> text::parse_hotwords(std::string_view content, const std::string& name) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::vector<std::string> hotwords;
  NumberCheck list_numbers(name, "start with a list number");
  NumberCheck weights(name, "end with a weight, which a hotword does not take");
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
    } else {
      std::u32string spaced = decode_utf8(phrase);
      std::ranges::replace_if(spaced, is_space, U' ');
      const std::string plain = encode_utf8(spaced);
      list_numbers.see(list_number_of(plain), number);
      weights.see(weight_of(plain), number);
    }
    if (std::ranges::none_of(decode_utf8(phrase), is_word_character)) {
      refuse("it has no letter or digit");
    }
    hotwords.push_back(std::move(phrase));
  }
  if (hotwords.empty()) fail(ErrorCode::invalid_argument, name, " holds no hotwords");
  list_numbers.finish(hotwords.size());
  weights.finish(hotwords.size());
  return hotwords;
}

std::vector<std::string> read_hotwords(const std::filesystem::path& path) {
  constexpr std::size_t kMaxFileBytes = 4 << 20;
  std::string content;
  LineReader lines(path, ErrorCode::invalid_argument);
  lines.limit_size(kMaxFileBytes);
  lines.limit_lines(kMaxFileBytes);
  while (const auto line = lines.next()) (content += *line) += '\n';
  return text::parse_hotwords(content, path.string());
}

}  // namespace pinna

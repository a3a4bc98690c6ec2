#include "base/line_reader.hpp"
#include "pinna/word_lists.hpp"
#include "text/unicode.hpp"

namespace pinna {

std::vector<std::string> read_lexicon(const std::filesystem::path& path) {
  constexpr std::size_t kMaxFileBytes = 256 << 20;
  LineReader lines(path, ErrorCode::invalid_argument);
  lines.limit_size(kMaxFileBytes);
  std::vector<std::string> words;
  while (const auto line = lines.next()) {
    if (line->empty()) continue;
    if (!text::is_text(*line)) lines.reject("this is not UTF-8; save the file in that encoding");
    const std::string entry = text::trim_spaces(*line);
    if (entry.empty() || entry.starts_with('#') || entry.starts_with(";;;")) continue;
    if (words.size() == kMostLexiconWords) {
      lines.reject("there are more words than the limit of ", kMostLexiconWords);
    }
    // A pronouncing dictionary numbers a word's variants: READ(2).
    words.push_back(entry.substr(0, entry.find_first_of(" \t,;(")));
  }
  if (words.empty()) fail(ErrorCode::invalid_argument, path.string(), " holds no words");
  return words;
}

}  // namespace pinna

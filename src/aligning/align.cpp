#include "pinna/align.hpp"

#include "aligning/alignment.hpp"
#include "aligning/correction.hpp"
#include "base/error.hpp"
#include "base/line_reader.hpp"
#include "text/unicode.hpp"

namespace pinna {

Transcript align(const Transcript& heard, std::string_view text) {
  return with_errors(
      [&] { return aligning::transcript_of({heard, aligning::read_script_to_align(text)}); });
}

void check_text(std::string_view text) {
  with_errors([&] { std::ignore = aligning::read_script_to_align(text); });
}

Transcript correct(const Transcript& stored, std::string_view edited) {
  return with_errors([&] { return aligning::corrected(stored, edited); });
}

std::string read_text(const std::filesystem::path& file) {
  return with_errors([&] {
    std::string text;
    LineReader lines(file, ErrorCode::io);
    lines.limit_size(aligning::kMaxScriptBytes);
    lines.limit_lines(aligning::kMaxScriptBytes);
    while (const auto line = lines.next()) {
      if (!text::is_text(*line)) lines.reject("it is not UTF-8; save the file as UTF-8");
      (text += *line) += '\n';
      if (lines.line() <= 2 && aligning::is_json(text)) {
        lines.limit_size(aligning::kMaxJsonBytes);
        lines.limit_lines(aligning::kMaxJsonBytes);
      }
    }
    return text;
  });
}

}  // namespace pinna

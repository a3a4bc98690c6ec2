#include <algorithm>

#include "aligning/readers.hpp"
#include "text/plain_words.hpp"
#include "text/unicode.hpp"

namespace pinna::aligning {
namespace {

// The columns that the line's first word would have needed on the line before it.
int first_word_width(std::string_view line) {
  if (text::is_unspaced(text::first_character(line).value)) return 2;
  return 1 + text::display_width(line.substr(0, line.find(' ')));
}

bool starts_with_capital(std::string_view line) {
  const std::string_view first = line.substr(0, text::first_character(line).bytes);
  return text::lower_case(first) != first && text::has_both_cases(line);
}

// Prose is wrapped where the next word would not fit. Verse is broken whatever room is left, and
// its lines are short, or all start with a capital.
std::vector<bool> wraps_in_paragraph(TextLines lines) {
  constexpr int kProseWidth = 50;
  constexpr int kNarrowestProse = 24;
  constexpr std::size_t kLinesOfNarrowProse = 5;
  constexpr double kRaggedness = 0.85;  // For a text that was wrapped in a proportional font.
  std::vector<bool> wraps(lines.size());
  if (lines.size() < 2) return wraps;
  std::vector<int> widths(lines.size());
  std::ranges::transform(lines, widths.begin(), text::display_width);
  const int width = std::ranges::max(widths);
  const bool is_narrow = width < kProseWidth;
  for (std::size_t i = 1; i < lines.size(); ++i)
    wraps[i] = widths[i - 1] + first_word_width(lines[i]) > (is_narrow ? 1 : kRaggedness) * width;
  const auto full = static_cast<std::size_t>(std::count(wraps.begin(), wraps.end(), true));
  const bool is_prose = is_narrow
                            ? width >= kNarrowestProse && lines.size() >= kLinesOfNarrowProse &&
                                  full == lines.size() - 1
                            : 2 * full >= lines.size();
  if (!is_prose || (lines.size() > 2 && std::ranges::all_of(lines, starts_with_capital)))
    wraps.assign(lines.size(), false);
  return wraps;
}

}  // namespace

std::vector<bool> find_wraps(TextLines lines) {
  std::vector<bool> wraps;
  for (auto first = lines.begin(); first != lines.end();) {
    const auto end = first->empty() ? first + 1 : std::find(first, lines.end(), "");
    const std::vector<bool> paragraph = wraps_in_paragraph({first, end});
    wraps.insert(wraps.end(), paragraph.begin(), paragraph.end());
    first = end;
  }
  return wraps;
}

}  // namespace pinna::aligning

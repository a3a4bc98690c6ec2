#include "formats/tables.hpp"

#include <filesystem>
#include <iomanip>

#include "base/strings.hpp"
#include "text/unicode.hpp"

namespace pinna::formats {
namespace {

// A space in front keeps spreadsheets from reading a formula, and CSV readers a quoted field.
std::string tsv_cell(std::string_view words) {
  const std::string cell = text::on_one_line(words);
  return cell.find_first_of("=+-@\"") == 0 ? ' ' + cell : cell;
}

std::string ctm_field(std::string_view words) {
  std::u32string field = text::decode_utf8(words);
  std::ranges::replace_if(field, text::is_space, U'_');
  return field.empty() ? "_" : text::encode_utf8(field);
}

}  // namespace

std::string to_tsv(const Transcript& transcript) {
  const bool channels = has_channels(transcript);
  std::string table = concat("start\tend\ttext", channels ? "\tchannel\n" : "\n");
  for (const Segment& segment : transcript.segments) {
    table += concat(milliseconds(segment.start), '\t', milliseconds(segment.end), '\t',
                    tsv_cell(segment.text), channels ? concat('\t', segment.channel) : "", '\n');
  }
  return table;
}

// Scoring tools want the rows by channel, then by time.
std::string to_ctm(std::string_view file, const Transcript& transcript) {
  std::string name = ctm_field(file == "-" ? "stdin" : std::filesystem::path(file).stem().string());
  if (name.starts_with(";;")) name.front() = '_';  // Or the row would be a comment.
  std::vector<TimedWord> words = timed_words(transcript);
  std::ranges::stable_sort(words, {}, &TimedWord::channel);
  const auto decimal = [](double value) {
    return concat(' ', std::fixed, std::setprecision(3), value);
  };
  std::string table;
  for (const TimedWord& word : words) {
    table += concat(name, ' ', std::max(word.channel, 1),
                    decimal(static_cast<double>(word.start) / 1000),
                    decimal(static_cast<double>(word.end - word.start) / 1000), ' ',
                    ctm_field(word.text), word.probability ? decimal(*word.probability) : "", '\n');
  }
  return table;
}

}  // namespace pinna::formats

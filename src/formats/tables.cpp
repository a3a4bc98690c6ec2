#include "formats/tables.hpp"

#include <array>
#include <charconv>
#include <filesystem>

#include "base/strings.hpp"
#include "text/unicode.hpp"

namespace pinna::formats {
namespace {

// A leading space stops spreadsheets from parsing a formula, and CSV readers a quoted field.
std::string tsv_cell(std::string_view words) {
  const std::string cell = text::on_one_line(words);
  return cell.find_first_of("=+-@\"") == 0 ? ' ' + cell : cell;
}

std::string ctm_field(std::string_view words) {
  std::u32string field = text::decode_utf8(words);
  std::ranges::replace_if(field, text::is_space, U'_');
  return field.empty() ? "_" : text::encode_utf8(field);
}

// The value is first rounded as in JSON, so that a stored transcript gives the same digits.
std::string decimal(double value) {
  std::array<char, 32> digits{' '};
  const double stored = std::round(std::clamp(value, -1e12, 1e12) * 1e4) / 1e4;
  return {digits.data(),
          std::to_chars(&digits[1], &digits.back(), stored, std::chars_format::fixed, 3).ptr};
}

// The start and duration fields of CTM and RTTM, in seconds.
std::string span_fields(std::int64_t start, std::int64_t end) {
  return decimal(static_cast<double>(start) / 1000) +
         decimal(static_cast<double>(end - start) / 1000);
}

}  // namespace

std::string to_tsv(const Transcript& transcript) {
  const bool channels = has_channels(transcript);
  std::string table = concat("start\tend\ttext", channels ? "\tchannel" : "",
                             transcript.turns ? "\tspeaker\n" : "\n");
  for (const Segment& segment : transcript.segments) {
    table += concat(milliseconds(segment.start), '\t', milliseconds(segment.end), '\t',
                    tsv_cell(segment.text), channels ? concat('\t', segment.channel) : "",
                    transcript.turns ? '\t' + tsv_cell(segment.speaker) : "", '\n');
  }
  return table;
}

std::string recording_name(std::string_view file) {
  std::string name = ctm_field(file == "-" ? "stdin" : std::filesystem::path(file).stem().string());
  if (name.starts_with(";;")) name.front() = '_';  // ";;" would start a comment.
  return name;
}

std::string to_rttm(std::string_view file, const Transcript& transcript) {
  std::string table;
  for (const Turn& turn : transcript.turns.value_or(std::vector<Turn>())) {
    const std::int64_t start = milliseconds(turn.start);
    table += concat("SPEAKER ", recording_name(file), ' ', std::max(turn.channel, 1),
                    span_fields(start, milliseconds(turn.end)), " <NA> <NA> ",
                    ctm_field(turn.speaker), " <NA> <NA>\n");
  }
  return table;
}

// Scoring tools expect the rows sorted by channel, then by time.
std::string to_ctm(std::string_view file, const Transcript& transcript) {
  const std::string name = recording_name(file);
  std::vector<TimedWord> words = timed_words(transcript);
  std::ranges::stable_sort(words, {}, &TimedWord::channel);
  std::string table;
  for (const TimedWord& word : words) {
    table += concat(name, ' ', std::max(word.channel, 1), span_fields(word.start, word.end), ' ',
                    ctm_field(word.text), word.probability ? decimal(*word.probability) : "", '\n');
  }
  return table;
}

}  // namespace pinna::formats

#include "scoring/rttm.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "text/unicode.hpp"

namespace pinna::scoring {
namespace {

// NIST's other record types, which are skipped. NOSCORE is not listed, since skipping it would
// change the score.
constexpr std::array<std::string_view, 13> kOtherRecords{
    "spkr-info",  "segment", "no_rt_metadata", "lexeme", "non-lex",
    "non-speech", "filler",  "edit",           "ip",     "su",
    "cb",         "a/p",     "correction"};

enum RttmField : std::size_t {
  kType,
  kRecording,
  kChannel,
  kOnset,
  kDuration,
  kOrthography,
  kSubtype,
  kSpeaker,
  kConfidence,
  kLookahead,
  kFields
};

// Splits a line at white space. Stops after `kFields` + 1 fields, enough to detect an excess.
std::vector<std::string_view> rttm_fields(std::string_view line) {
  std::vector<std::string_view> fields;
  for (std::size_t at = 0, start = 0; at <= line.size() && fields.size() <= kFields;) {
    const auto [character, bytes] =
        at < line.size() ? text::first_character(line.substr(at)) : text::Character{U' ', 1};
    if (text::is_space(character)) {
      if (at > start) fields.push_back(line.substr(start, at - start));
      start = at + bytes;
    }
    at += bytes;
  }
  return fields;
}

std::optional<double> rttm_number(std::string_view field) {
  constexpr double kLargest = 1e9;
  double number = 0;
  const auto [end, error] = std::from_chars(field.begin(), field.end(), number);
  if (error != std::errc() || end != field.end() || std::isnan(number) || number < 0 ||
      number >= kLargest)
    return {};
  return number;
}

bool is_absent(std::string_view field) {
  return field == "<NA>" || field == "<na>";
}

bool is_ignored_record(std::string_view type) {
  return type.starts_with(';') || type.starts_with('#') ||
         std::ranges::count(kOtherRecords, text::lower_case(type)) > 0;
}

// A space in a name shifts the later fields, so check that each field has the expected form. A
// confidence must have a decimal point, or the name "Speaker 1" would pass.
bool has_valid_fields(std::span<const std::string_view> fields) {
  if (fields.size() <= kSpeaker || fields.size() > kFields || is_absent(fields[kSpeaker]) ||
      rttm_number(fields[kOrthography]) || rttm_number(fields[kSubtype])) {
    return false;
  }
  return std::ranges::all_of(fields.subspan(kConfidence), [](std::string_view field) {
    return is_absent(field) || (rttm_number(field) && field.find('.') != std::string_view::npos);
  });
}

}  // namespace

std::string rttm_name(std::string_view name) {
  return text::is_text(name) ? text::composed(name) : std::string(name);
}

bool starts_as_rttm(std::string_view line) {
  constexpr std::size_t kEnough = 100;
  const auto fields = rttm_fields(line.substr(0, kEnough));
  return fields.size() > 1 && (fields[kType] == "SPEAKER" || fields[kType] == "SPKR-INFO" ||
                               fields[kType].starts_with(";;"));
}

std::optional<RttmTurn> parse_rttm(std::string_view line, const LineReader& lines) {
  if (line.find('\0') != std::string_view::npos) lines.reject("this is not text in UTF-8");
  const auto fields = rttm_fields(line);
  if (fields.empty()) return std::nullopt;
  if (text::lower_case(fields[kType]) != "speaker") {
    if (is_ignored_record(fields[kType])) return std::nullopt;
    lines.reject(
        "it is not an RTTM record that can be scored; a turn starts with SPEAKER and a space");
  }
  if (!has_valid_fields(fields)) {
    lines.reject(
        "a line of RTTM is SPEAKER, a recording, a channel, a start, a duration, <NA>, <NA>, a "
        "name, <NA> and <NA>, and no name has a space");
  }
  const auto start = rttm_number(fields[kOnset]);
  const auto duration = rttm_number(fields[kDuration]);
  if (!start || !duration)
    lines.reject("the start and the duration must be in seconds, such as 61.5");
  return RttmTurn{rttm_name(fields[kRecording]),
                  {*start, *start + *duration, rttm_name(fields[kSpeaker])}};
}

}  // namespace pinna::scoring

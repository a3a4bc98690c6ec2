#include "manifest/fields.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "audio/source.hpp"
#include "manifest/lines.hpp"
#include "manifest/times.hpp"
#include "text/unicode.hpp"

namespace pinna::manifest {
namespace {

// Accepted names for each field, in order of priority.
using Names = std::span<const std::string_view>;
constexpr auto kAudioNames = std::to_array<std::string_view>(
    {"audio_filepath", "audio_path", "audio_file", "audio", "path", "filepath", "file_path", "file",
     "filename", "file_name", "wav", "wav_path", "wav_filename", "source"});
constexpr auto kLanguageNames =
    std::to_array<std::string_view>({"language", "lang", "source_lang"});
constexpr auto kTextNames = std::to_array<std::string_view>(
    {"text", "transcript", "transcription", "sentence", "reference"});

// Ignores case and separators, so that the header "Audio File" matches audio_file.
bool is_spelling_of(std::string_view written, std::string_view name) {
  return std::ranges::equal(written, name, {}, [](char c) {
    if (c == ' ' || c == '-') return '_';
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  });
}

const Fields* find_field(const Fields& fields, Names names) {
  for (const std::string_view name : names) {
    for (const auto& [key, value] : fields.get_ref<const Fields::object_t&>()) {
      if (is_spelling_of(key, name) && !value.is_null()) return &value;
    }
  }
  return nullptr;
}

const Fields* find_field(const Fields& fields, std::string_view name) {
  return find_field(fields, Names(&name, 1));
}

std::string word(const Fields* value, const char* what) {
  if (value == nullptr) return {};
  if (!value->is_string()) reject_row(what, " must be text, not ", quoted(*value));
  return std::string(trim(value->get_ref<const std::string&>()));
}

// A field of this name may also be a broadcaster's or a web site's channel, and is then only
// copied.
int channel_number(std::string_view value) {
  int channel = 0;
  const char* end = std::to_address(value.end());
  const bool is_number = std::from_chars(std::to_address(value.begin()), end, channel).ptr == end;
  return is_number && channel > 0 && channel <= audio::kMaxChannels ? channel : 0;
}

}  // namespace

std::string quoted(const Fields& value) {
  return text::valid_utf8(
      value.dump(-1, ' ', false, Fields::error_handler_t::replace).substr(0, 60));
}

bool is_audio_column(std::string_view name) {
  return std::ranges::any_of(kAudioNames, [&](auto known) { return is_spelling_of(name, known); });
}

std::string audio_names() {
  return join(kAudioNames);
}

void read_fields(const Fields& fields, bool decimal_comma, const ManifestOptions& options,
                 ManifestRow& row) {
  const auto as_text = [](const Fields& value) {
    return value.is_string() ? value.get<std::string>() : value.dump();
  };
  if (const Fields* id = find_field(fields, "id")) row.id = as_text(*id);
  if (const Fields* said = find_field(fields, kTextNames)) row.text = as_text(*said);
  const Fields* audio = find_field(fields, kAudioNames);
  if (audio == nullptr) reject_row("it has no \"audio_filepath\"");
  row.file = word(audio, "the audio file's path");
  read_times(fields, decimal_comma, options.use_start_end, row);
  if (const Fields* channel = find_field(fields, "channel"))
    row.channel = channel_number(as_text(*channel));
  row.language = text::lower_case(word(find_field(fields, kLanguageNames), "the language"));
  const Fields* locale = find_field(fields, "locale");
  const bool has_locale = row.language.empty() && locale != nullptr && locale->is_string();
  row.locale = has_locale ? text::lower_case(word(locale, "the locale")) : row.language;
  if (row.language.find(',') == std::string::npos) {
    row.language = row.language.substr(0, row.language.find_first_of("-_"));
  }
}

Fields parse_object(std::string_view line) {
  static constexpr int kMaxDepth = 100;  // Serialising JSON is recursive.
  const auto check_depth = [](int depth, Fields::parse_event_t /*event*/, Fields& /*value*/) {
    if (depth > kMaxDepth) reject_row("it is nested more than ", kMaxDepth, " deep");
    return true;
  };
  const bool is_shallow =
      std::ranges::count_if(line, [](char c) { return c == '[' || c == '{'; }) <= kMaxDepth;
  try {
    Fields object = is_shallow ? Fields::parse(line) : Fields::parse(line, check_depth);
    if (!object.is_object()) reject_row("it is no JSON object");
    return object;
  } catch (const Fields::exception& error) {
    if (text::valid_utf8(line) != line) reject_row("it is not in UTF-8; save the file as UTF-8");
    const std::string_view cause = error.what();  // Its line number is always 1, so drop that.
    const std::size_t start = std::min(cause.find("column"), cause.find("number overflow"));
    reject_row("it is not JSON (",
               text::valid_utf8(cause.substr(start < cause.size() ? start : 0, 200)), ')');
  }
}

}  // namespace pinna::manifest

#include "scoring/results.hpp"

#include "manifest/key.hpp"
#include "text/unicode.hpp"

namespace pinna::scoring {

LineReader result_lines(const std::filesystem::path& path) {
  LineReader lines(path, ErrorCode::invalid_argument);
  lines.limit_lines(LineReader::kLongestRecord);
  return lines;
}

ManifestRow parse_result(const manifest::Fields& json) {
  const auto word = [&](const char* name) {
    if (!json.contains(name) || json[name].is_null()) return std::string();
    return json[name].is_string() ? json[name].get<std::string>() : json[name].dump();
  };
  ManifestRow result{.key = manifest::parse_key(word("key")).value_or(0),
                     .id = word("id"),
                     .file = word(json.contains("file") ? "file" : "audio_filepath")};
  result.path = result.file;
  if (const auto offset = json.value("offset", manifest::Fields()); offset.is_number()) {
    result.offset = offset.get<double>();
  }
  if (!word("error").empty()) return result;
  if (!json.contains("text")) fail(ErrorCode::invalid_argument, R"(it has no "text")");
  result.text =
      word(json.contains("pred_text") && !json.contains("segments") ? "pred_text" : "text");
  return result;
}

bool is_incomplete(const manifest::Fields& json) {
  return json.contains("complete") && json["complete"] == false;
}

std::string first_few_names(std::span<const std::string> names) {
  constexpr std::size_t kNamed = 5;
  return text::on_one_line(join(names.first(std::min(kNamed, names.size())))) +
         (names.size() > kNamed ? ", ..." : "");
}

std::string report_incomplete(const std::vector<std::string>& names) {
  if (names.empty()) return "";
  return concat(names.size(), " incomplete, and scored as far as they go: ", first_few_names(names),
                '\n');
}

std::string json_report(Format format, const formats::Json& json) {
  if (format != Format::json && format != Format::jsonl) {
    fail(ErrorCode::invalid_argument, "an evaluation cannot be written as ", to_string(format));
  }
  return formats::dump(json, format == Format::json);
}

}  // namespace pinna::scoring

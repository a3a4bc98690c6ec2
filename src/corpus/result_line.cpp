#include "corpus/result_line.hpp"

#include <algorithm>
#include <array>

#include "audio/read_report.hpp"
#include "formats/json.hpp"
#include "manifest/fields.hpp"
#include "manifest/key.hpp"

namespace pinna::corpus {
namespace {

using formats::Json;

// The result's own fields. A manifest field with one of these names is copied as "manifest_NAME".
constexpr auto kOwnFields = std::to_array<std::string_view>(
    {"file", "duration", "language", "text", "segments", "nbest", "language_probability",
     "warnings", "error", "line", "precision", "audio_mark", "turns", "key", "complete", "gaps",
     "settings_mark"});

std::string finish_line(const ManifestRow& row, const Json& outcome) {
  const Json fields = Json::parse(row.fields);
  Json line = Json::object();
  if (!row.id.empty()) line["id"] = fields.value("id", Json(row.id));
  line["file"] = row.file;
  if (row.offset && !row.may_be_cut) line["offset"] = *row.offset;
  for (const auto& [name, value] : fields.items()) {
    if (name == "id" || (name == "offset" && row.offset) || (name == "file" && value == row.file)) {
      continue;
    }
    const bool is_own = std::ranges::count(kOwnFields, name) > 0;
    std::string passed = is_own ? "manifest_" + name : name;
    while (is_own && fields.contains(passed)) passed.insert(0, "manifest_");
    line[passed] = value;
  }
  if (row.channel != 0) line["channel"] = row.channel;
  line.update(outcome);
  line["key"] = manifest::key_text(row.key);
  return formats::dump(line);
}

Json fields_of(std::string_view line, bool is_outcome) {
  const Json whole = manifest::parse_object(line);
  Json part = Json::object();
  for (const auto& [name, value] : whole.items()) {
    const bool is_own = std::ranges::count(kOwnFields, name) > 0;
    if (name != "key" && name != "file" && is_own == is_outcome) part[name] = value;
  }
  return part;
}

std::string text_in(const nlohmann::json& line, const char* name) {
  return line.contains(name) && line[name].is_string() ? line[name].get<std::string>() : "";
}

// In a version 1 line, a "complete" field can only have come from the manifest.
Outcome outcome_of(const nlohmann::json& line) {
  if (line.contains("error")) return Outcome::failed;
  const auto tells_of_gap = [](const nlohmann::json& warning) {
    return warning.is_string() && audio::is_unreadable_audio_warning(warning.get<std::string>());
  };
  const bool is_incomplete =
      line.contains("settings_mark")
          ? line.value("complete", nlohmann::json()) == false
          : std::ranges::any_of(line.value("warnings", nlohmann::json()), tells_of_gap);
  return is_incomplete ? Outcome::incomplete : Outcome::complete;
}

// Removes the last field from `text` and returns its string value, if it starts with `opening`.
std::string_view take_last(std::string_view& text, std::string_view opening) {
  const std::size_t start = text.rfind('"', text.size() - 2) + 1;
  if (!text.ends_with('"') || !text.substr(0, start).ends_with(opening)) return {};
  const std::string_view value = text.substr(start, text.size() - start - 1);
  text = text.substr(0, start - opening.size());
  return value;
}

}  // namespace

std::string result_line(const ManifestRow& row, const Transcript& transcript,
                        const Provenance& provenance) {
  Json outcome = formats::to_json(row.file, transcript);
  outcome["precision"] = provenance.precision;
  outcome["audio_mark"] = provenance.audio_mark;
  outcome["settings_mark"] = provenance.settings_mark;
  return finish_line(row, outcome);
}

std::string result_line(const ManifestRow& row, const Error& error) {
  Json outcome = formats::to_json(row.file, error);
  if (row.line > 0) outcome["line"] = row.line;
  return finish_line(row, outcome);
}

std::string row_part(std::string_view line) {
  return formats::dump(fields_of(line, false));
}

std::string row_part(const ManifestRow& row) {
  return row_part(finish_line(row, Json::object()));
}

std::string for_row(std::string_view line, const ManifestRow& row) {
  return finish_line(row, fields_of(line, true));
}

bool is_crash_remnant(std::string_view line, bool is_last) {
  constexpr std::size_t kShortestHole = 16;
  const std::string_view before = line.substr(0, line.find('\0'));
  const auto opens = [&](std::string_view opening) {
    return before.starts_with(opening) || opening.starts_with(before);
  };
  if (!opens(R"({"id":)") && !opens(R"({"file":)")) return false;
  if (before.size() == line.size()) {
    return is_last && (read_summary(line) || !nlohmann::json::accept(line));
  }
  const std::size_t after = line.find_first_not_of('\0', before.size());
  return after == std::string_view::npos || after - before.size() >= kShortestHole;
}

bool has_same_outcome(std::string_view line, std::string_view other) {
  return fields_of(line, true) == fields_of(other, true);
}

std::string stored_field(std::string_view line, const char* name) {
  return text_in(nlohmann::json::parse(line, nullptr, false), name);
}

std::optional<LineSummary> read_summary(std::string_view line) {
  // Fast path: parsing a million lines would take seconds. Most lines have neither an error nor a
  // warning, and so are complete.
  if (line.starts_with("{\"") && line.ends_with("\"}") &&
      line.find(R"("error":)") == std::string_view::npos &&
      line.find(R"("warnings":)") == std::string_view::npos) {
    std::string_view rest = line.substr(0, line.size() - 1);
    if (const auto key = manifest::parse_key(take_last(rest, R"(,"key":")"));
        key && rest.ends_with('"')) {
      return LineSummary{*key, Outcome::complete,
                         std::string(take_last(rest, R"(,"settings_mark":")"))};
    }
  }
  const auto json = nlohmann::json::parse(line, nullptr, false);
  const auto key = manifest::parse_key(text_in(json, "key"));
  if (!key) return std::nullopt;
  return LineSummary{*key, outcome_of(json), text_in(json, "settings_mark")};
}

}  // namespace pinna::corpus

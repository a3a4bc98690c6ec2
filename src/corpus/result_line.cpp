#include "corpus/result_line.hpp"

#include <algorithm>
#include <array>

#include "formats/json.hpp"
#include "manifest/fields.hpp"
#include "manifest/key.hpp"

namespace pinna::corpus {
namespace {

using formats::Json;

// A manifest's field of such a name is passed on as "manifest_NAME".
constexpr auto kOwnFields = std::to_array<std::string_view>(
    {"file", "duration", "language", "text", "segments", "nbest", "language_probability",
     "warnings", "error", "line", "precision", "audio_mark", "turns", "key"});

std::string finish_line(const ManifestRow& row, const Json& outcome) {
  const Json fields = Json::parse(row.fields);
  Json line = Json::object();
  if (!row.id.empty()) line["id"] = fields.value("id", Json(row.id));
  line["file"] = row.file;
  if (row.offset) line["offset"] = *row.offset;
  for (const auto& [name, value] : fields.items()) {
    if (name == "id" || (name == "offset" && row.offset) || (name == "file" && value == row.file)) {
      continue;
    }
    const bool is_own = std::ranges::count(kOwnFields, name) > 0;
    std::string passed = is_own ? "manifest_" + name : name;
    while (is_own && fields.contains(passed)) passed.insert(0, "manifest_");
    line[passed] = value;
  }
  line.update(outcome);
  line["key"] = manifest::key_text(row.key);
  return formats::dump(line);
}

Json part_of(std::string_view line, bool is_outcome) {
  const Json whole = manifest::parse_object(line);
  Json part = Json::object();
  for (const auto& [name, value] : whole.items()) {
    const bool is_own = std::ranges::count(kOwnFields, name) > 0;
    if (name != "key" && name != "file" && is_own == is_outcome) part[name] = value;
  }
  return part;
}

}  // namespace

std::string result_line(const ManifestRow& row, const Transcript& transcript,
                        const std::string& precision, const std::string& audio_mark) {
  Json outcome = formats::to_json(row.file, transcript);
  outcome["precision"] = precision;
  outcome["audio_mark"] = audio_mark;
  return finish_line(row, outcome);
}

std::string result_line(const ManifestRow& row, const Error& error) {
  Json outcome = formats::to_json(row.file, error);
  if (row.line > 0) outcome["line"] = row.line;
  return finish_line(row, outcome);
}

std::string row_part(std::string_view line) {
  return formats::dump(part_of(line, false));
}

std::string row_part(const ManifestRow& row) {
  return row_part(finish_line(row, Json::object()));
}

std::string for_row(std::string_view line, const ManifestRow& row) {
  return finish_line(row, part_of(line, true));
}

bool is_remnant(std::string_view line, bool is_last) {
  constexpr std::size_t kShortestHole = 16;
  const std::string_view before = line.substr(0, line.find('\0'));
  const auto opens = [&](std::string_view opening) {
    return before.starts_with(opening) || opening.starts_with(before);
  };
  if (!opens(R"({"id":)") && !opens(R"({"file":)")) return false;
  if (before.size() == line.size()) {
    return is_last && (read_verdict(line) || !nlohmann::json::accept(line));
  }
  const std::size_t after = line.find_first_not_of('\0', before.size());
  return after == std::string_view::npos || after - before.size() >= kShortestHole;
}

std::optional<Verdict> read_verdict(std::string_view line) {
  // Parsing would take seconds for a million lines. Only a transcript's line has text before its
  // key.
  constexpr std::string_view kBeforeKey = R"(","key":")";
  constexpr std::size_t kTail = kBeforeKey.size() + manifest::kKeyDigits + 2;
  if (line.size() > kTail && line.starts_with("{\"") && line.ends_with("\"}") &&
      line.substr(line.size() - kTail).starts_with(kBeforeKey) &&
      line.find(R"("error":)") == std::string_view::npos) {
    const auto digits = line.substr(line.size() - kTail + kBeforeKey.size(), manifest::kKeyDigits);
    if (const auto key = manifest::parse_key(digits)) return Verdict{*key};
  }
  const auto json = nlohmann::json::parse(line, nullptr, false);
  if (!json.contains("key") || !json["key"].is_string()) return std::nullopt;
  const auto key = manifest::parse_key(json["key"].get_ref<const std::string&>());
  return key ? std::optional(Verdict{*key, json.contains("error")}) : std::nullopt;
}

}  // namespace pinna::corpus

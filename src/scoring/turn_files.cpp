#include "scoring/turn_files.hpp"

#include <limits>
#include <map>

#include "base/line_reader.hpp"
#include "manifest/fields.hpp"
#include "manifest/times.hpp"
#include "scoring/results.hpp"
#include "scoring/rttm.hpp"

namespace pinna::scoring {
namespace {

namespace fs = std::filesystem;

// An open file and its first non-blank line. The line is kept after detecting the format, since a
// pipe can be read only once.
struct OpenedTurns {
  explicit OpenedTurns(const fs::path& path) : lines(result_lines(path)) {
    constexpr std::size_t kMaxRttmBytes = 256 << 20;
    if (path.extension() == ".rttm") lines.limit_lines(LineReader::kLongestLine);
    lines.limit_size(kMaxRttmBytes);
    do {
      line = lines.next();
    } while (line && trim(*line).empty());
    is_rttm = path.extension() == ".rttm" || starts_as_rttm(line.value_or(""));
    if (!is_rttm) lines.limit_size(std::numeric_limits<std::size_t>::max());
  }

  LineReader lines;
  std::optional<std::string_view> line;
  bool is_rttm = false;
};

TurnFile read_rttm(OpenedTurns& opened) {
  TurnFile file{.is_rttm = true};
  std::map<std::string, std::size_t> places;
  for (auto line = opened.line; line; line = opened.lines.next()) {
    auto record = parse_rttm(*line, opened.lines);
    if (!record) continue;
    const auto [place, is_new] = places.try_emplace(record->recording, file.rows.size());
    if (is_new) file.rows.push_back({.file = record->recording});
    file.turns.resize(file.rows.size());
    file.turns[place->second].push_back(std::move(record->turn));
  }
  return file;
}

}  // namespace

TurnFile read_hypothesis_turns(const fs::path& results) {
  OpenedTurns opened(results);
  if (opened.is_rttm) return read_rttm(opened);
  TurnFile file;
  LineReader& lines = opened.lines;
  for (auto line = opened.line; line; line = lines.next()) {
    if (trim(*line).empty()) continue;
    try {
      const manifest::Fields json = manifest::parse_object(*line);
      if (json.contains("error")) continue;
      if (is_incomplete(json)) file.incomplete.insert(file.rows.size());
      file.rows.push_back(parse_result(json));
      std::vector<Turn>& turns = file.turns.emplace_back();
      for (const auto& turn : json.at("turns")) {
        turns.push_back({turn.at("start").get<double>(), turn.at("end").get<double>(),
                         turn.at("speaker").get<std::string>()});
      }
    } catch (const std::exception&) {
      lines.reject("it is not a result with speaker turns; transcribe with the speakers option");
    }
  }
  return file;
}

namespace {

// Whether the row's file is already cut to the row's time range. If the audio is unavailable,
// assume so when all turns end within the row's duration.
bool is_cut_clip(const ManifestRow& row, const std::vector<Turn>& turns) {
  if (!row.may_be_cut || !row.duration) return false;
  if (is_regular_file(row.path)) return audio::is_already_cut(manifest::part_of(row));
  return std::ranges::all_of(turns, [end = *row.duration + audio::kRounding](const Turn& turn) {
    return turn.end <= end;
  });
}

}  // namespace

// Each row's turns are clipped to its time range, and made relative to its offset like its result.
TurnFile read_reference_turns(const fs::path& manifest, const ManifestOptions& reading) {
  if (OpenedTurns opened(manifest); opened.is_rttm) return read_rttm(opened);
  if (!is_regular_file(manifest))
    fail(ErrorCode::invalid_argument, manifest.string(), " must be RTTM, or else a regular file");
  TurnFile file;
  for (ManifestReader reader(manifest, {}, reading); auto row = reader.next();) {
    if (row->fault) throw Error(*row->fault);
    const auto name =
        manifest::parse_object(row->fields).value("rttm_filepath", manifest::Fields());
    if (!name.is_string())
      fail(ErrorCode::invalid_argument, manifest.string(), ", line ", row->line,
           ": it has no rttm_filepath");
    const fs::path beside = manifest.parent_path() / name.get<std::string>();
    OpenedTurns opened(exists(beside) ? beside : fs::path(name.get<std::string>()));
    TurnFile own = read_rttm(opened);
    if (own.rows.size() > 1)
      fail(ErrorCode::invalid_argument, name, " describes more than one recording");
    own.turns.resize(1);
    const double offset = is_cut_clip(*row, own.turns.front()) ? 0 : row->offset.value_or(0);
    for (Turn& turn : own.turns.front()) {
      turn.start = std::max(turn.start - offset, 0.0);
      turn.end = std::min(turn.end - offset, row->duration.value_or(turn.end));
    }
    file.rows.push_back(std::move(*row));
    file.turns.push_back(std::move(own.turns.front()));
  }
  return file;
}

}  // namespace pinna::scoring

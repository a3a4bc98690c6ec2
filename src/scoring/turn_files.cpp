#include "scoring/turn_files.hpp"

#include <map>

#include "base/line_reader.hpp"
#include "manifest/fields.hpp"
#include "scoring/results.hpp"

namespace pinna::scoring {
namespace {

namespace fs = std::filesystem;

bool is_rttm(const fs::path& path) {
  const std::string first(LineReader(path, ErrorCode::invalid_argument).next().value_or(""));
  return path.extension() == ".rttm" || first.starts_with("SPEAKER ");
}

TurnFile read_rttm(const fs::path& path) {
  TurnFile file{.is_rttm = true};
  std::map<std::string, std::size_t> places;
  for (LineReader lines(path, ErrorCode::invalid_argument); const auto line = lines.next();) {
    std::istringstream fields{std::string(*line)};
    fields.imbue(std::locale::classic());
    std::string kind;
    if (!(fields >> kind) || kind != "SPEAKER") continue;
    std::string name;
    std::string unused;
    Turn turn;
    if (!(fields >> name >> unused >> turn.start >> turn.end >> std::ws) || fields.peek() == ',' ||
        !(fields >> unused >> unused >> turn.speaker) || turn.end < 0) {
      lines.reject(
          "a line of RTTM is SPEAKER, a recording, a channel, a start, a duration, <NA>, <NA> and "
          "a name");
    }
    turn.end += turn.start;
    const auto [place, is_new] = places.try_emplace(name, file.rows.size());
    if (is_new) file.rows.push_back({.file = name});
    file.turns.resize(file.rows.size());
    file.turns[place->second].push_back(std::move(turn));
  }
  return file;
}

}  // namespace

TurnFile read_heard_turns(const fs::path& results) {
  if (is_rttm(results)) return read_rttm(results);
  TurnFile file;
  for (LineReader lines = result_lines(results); const auto line = lines.next();) {
    if (trim(*line).empty()) continue;
    try {
      const manifest::Fields json = manifest::parse_object(*line);
      if (json.contains("error")) continue;
      file.rows.push_back(parse_result(json));
      std::vector<Turn>& turns = file.turns.emplace_back();
      for (const auto& turn : json.at("turns")) {
        turns.push_back({turn.at("start").get<double>(), turn.at("end").get<double>(),
                         turn.at("speaker").get<std::string>()});
      }
    } catch (const std::exception&) {
      lines.reject("it is no result with turns, as the option speakers gives");
    }
  }
  return file;
}

// A row's turns are those of its part of the file, on the clock of its result.
TurnFile read_true_turns(const fs::path& manifest) {
  if (is_rttm(manifest)) return read_rttm(manifest);
  TurnFile file;
  for (ManifestReader reader(manifest); auto row = reader.next();) {
    if (row->fault) throw Error(*row->fault);
    const auto name =
        manifest::parse_object(row->fields).value("rttm_filepath", manifest::Fields());
    if (!name.is_string())
      fail(ErrorCode::invalid_argument, manifest.string(), ", line ", row->line,
           ": it has no rttm_filepath");
    const fs::path beside = manifest.parent_path() / name.get<std::string>();
    TurnFile own = read_rttm(exists(beside) ? beside : fs::path(name.get<std::string>()));
    if (own.rows.size() > 1)
      fail(ErrorCode::invalid_argument, name, " describes more than one recording");
    own.turns.resize(1);
    for (Turn& turn : own.turns.front()) {
      turn.start = std::max(turn.start - row->offset.value_or(0), 0.0);
      turn.end = std::min(turn.end - row->offset.value_or(0), row->duration.value_or(turn.end));
    }
    file.rows.push_back(std::move(*row));
    file.turns.push_back(std::move(own.turns.front()));
  }
  return file;
}

}  // namespace pinna::scoring

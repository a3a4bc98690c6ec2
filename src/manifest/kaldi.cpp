#include <unordered_map>

#include "manifest/kinds.hpp"
#include "manifest/times.hpp"

namespace pinna::manifest {
namespace {

// Removes the first word from `text` and returns it.
std::string take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return std::string(word);
}

// Extracts PATH from "flac -c -d -s PATH |", as in the LibriSpeech recipe, since that command only
// decodes the file. Any other entry is returned unchanged.
std::string_view without_flac_command(std::string_view entry) {
  std::string_view rest = entry;
  if (take_word(rest) != "flac" || !rest.ends_with('|')) return entry;
  while (rest.starts_with('-')) {
    if (take_word(rest).find_first_not_of("-cds") != std::string::npos) return entry;
  }
  rest = trim(rest.substr(0, rest.size() - 1));
  return rest.find_first_of(" \t|") == std::string_view::npos ? rest : entry;
}

std::string file_of(std::string_view entry) {
  std::string file = unquoted(without_flac_command(entry));
  if (file.empty()) reject_row("a line of a wav.scp is an id, a space and a path");
  if (file.ends_with('|') || file.starts_with('|')) {
    reject_row("it is a command, which Pinna never runs; give the audio file's path");
  }
  if (file.find(".ark:") != std::string::npos) {
    reject_row("it points into a Kaldi archive; give the audio file's path");
  }
  return file;
}

std::string dumped(const Fields& fields) {
  return fields.dump(-1, ' ', false, Fields::error_handler_t::replace);
}

// A Kaldi table file, with an ID and its value on each line. A missing file is an empty table.
class KaldiTable {
 public:
  explicit KaldiTable(const std::filesystem::path& path) : name_(path.filename()) {
    if (!exists(path)) return;
    for (Lines lines(path, {}); const auto line = lines.next();) {
      std::string_view rest = trim(line->text);
      std::string id = take_word(rest);
      const auto [place, is_new] = entries_.emplace(std::move(id), rest);
      if (!is_new && place->second != rest) place->second.reset();
    }
  }

  [[nodiscard]] std::optional<std::string> find(const std::string& id) const {
    const auto found = entries_.find(id);
    if (found == entries_.end()) return std::nullopt;
    if (!found->second) reject_row(name_, " has several lines for ", id);
    return found->second;
  }

 private:
  std::string name_;
  std::unordered_map<std::string, std::optional<std::string>> entries_;
};

class KaldiDataFolder {
 public:
  KaldiDataFolder(const std::filesystem::path& folder, bool has_segments)
      : texts_(folder / "text"), speakers_(folder / "utt2spk") {
    if (has_segments) recordings_.emplace(folder / "wav.scp");
  }

  void fill(std::string_view line, ManifestRow& row) const {
    row.id = take_word(line);
    row.text = texts_.find(row.id);
    Fields fields{{"id", row.id}};
    if (row.text) fields["text"] = *row.text;
    if (const auto speaker = speakers_.find(row.id)) fields["speaker"] = *speaker;
    if (recordings_) {
      const std::string recording = take_word(line);
      const auto entry = recordings_->find(recording);
      if (!entry) reject_row("wav.scp has no recording \"", recording, '"');
      row.file = file_of(*entry);
      fields["recording"] = recording;
      read_segment(line, row);
    } else {
      row.file = file_of(line);
    }
    row.fields = dumped(fields);
  }

 private:
  // An end time of -1 means the end of the recording.
  static void read_segment(std::string_view line, ManifestRow& row) {
    Fields times{{"start", take_word(line)}};
    const std::string end = take_word(line);
    if (end.empty() || !line.empty()) {
      reject_row("a line of segments is an id, a recording's id, a start and an end");
    }
    times["end"] = end;
    read_times(times, false, true, row);
    if (!row.offset) reject_row("its start is not a valid time");
  }

  KaldiTable texts_;
  KaldiTable speakers_;
  std::optional<KaldiTable> recordings_;
};

}  // namespace

RowSource kaldi_rows(Lines& lines) {
  return rows_of_lines(lines, [](std::string_view line, ManifestRow& row) {
    row.id = take_word(line);
    row.fields = dumped({{"id", row.id}});
    row.file = file_of(line);
  });
}

RowSource kaldi_folder_rows(Lines& lines) {
  const auto folder = std::make_shared<const KaldiDataFolder>(
      lines.path().parent_path(), lines.path().filename() == "segments");
  return rows_of_lines(lines, std::bind_front(&KaldiDataFolder::fill, folder));
}

}  // namespace pinna::manifest

#include "manifest/reader.hpp"

#include <algorithm>

#include "manifest/fields.hpp"
#include "manifest/kinds.hpp"
#include "text/unicode.hpp"

namespace pinna {
namespace manifest {
namespace {

namespace fs = std::filesystem;

std::string extension_of(const std::filesystem::path& path) {
  const std::string extension = text::lower_case(path.extension().string());
  return extension == ".gz" ? extension_of(path.stem()) : extension;
}

// Detects the manifest's format from its extension, or else from its first line.
RowSource rows_in(Lines& lines) {
  constexpr std::size_t kTitleLines = 20;
  while (lines.peek() != nullptr && trim(lines.peek()->text).empty()) lines.drop(1);
  if (lines.peek() == nullptr) return path_list_rows(lines);
  const std::string_view first = trim(lines.peek()->text);
  if (first.find('\0') != std::string_view::npos) {
    fail(ErrorCode::invalid_argument, lines.path().string(),
         " is not text in UTF-8; a manifest is JSON Lines, wav.scp, CSV, TSV or a list of paths");
  }
  const std::string extension = extension_of(lines.path());
  if (extension == ".scp" || extension_of(lines.path().stem()) == ".scp") return kaldi_rows(lines);
  if (extension == ".jsonl" || extension == ".json" ||
      (first.starts_with('{') && first.ends_with('}'))) {
    return json_rows(lines);
  }
  const bool is_table = extension == ".csv" || extension == ".tsv";
  if (RowSource table = table_rows(lines, is_table ? kTitleLines : 1)) return table;
  if (!is_table) return path_list_rows(lines);
  if (RowSource column = single_column_rows(lines)) return column;
  fail(ErrorCode::invalid_argument, lines.path().string(),
       " has no header that names the audio files' column; call it one of ", audio_names());
}

bool is_kaldi_folder(const fs::path& folder) {
  std::error_code unknown;
  return is_regular_file(folder / "wav.scp", unknown);
}

}  // namespace

Reader::Reader(const fs::path& manifest, const ManifestOptions& options,
               std::vector<std::string> extensions) {
  std::error_code unknown;
  if (!options.audio_root.empty() && !is_directory(options.audio_root, unknown)) {
    fail(ErrorCode::invalid_argument, "the audio root ", options.audio_root.string(),
         " is not a folder");
  }
  const bool is_folder = is_directory(manifest, unknown);
  const fs::path folder = is_folder ? manifest : manifest.parent_path();
  const fs::path segments = folder / "segments";
  const bool has_segments = is_kaldi_folder(folder) && is_regular_file(segments, unknown);
  const bool is_segmented = has_segments && extensions.empty();
  if (is_folder && !is_segmented && open_folder(folder, std::move(extensions))) {
    if (!options.audio_root.empty() || options.use_start_end == true) {
      fail(ErrorCode::invalid_argument, manifest.string(),
           " is a folder of recordings, to which audio_root and use_start_end do not apply");
    }
  } else if (is_folder || (has_segments && manifest.filename() == "segments")) {
    open_lines(has_segments ? segments : folder / "wav.scp", options, kaldi_folder_rows);
    return;
  } else {
    open_lines(manifest, options, rows_in);
  }
  if (has_segments && manifest.filename() == "wav.scp") {
    warnings_.push_back(concat("the recordings are taken whole; for their segments, give ",
                               segments.string(), " as the manifest"));
  }
}

// Opens a folder of recordings. Returns false for a Kaldi data folder that holds no recordings.
bool Reader::open_folder(const fs::path& folder, std::vector<std::string> extensions) {
  const bool may_be_kaldi = extensions.empty() && is_kaldi_folder(folder);
  root_ = folder;
  rows_ = folder_rows(folder, extensions.empty() ? media_extensions() : std::move(extensions),
                      warnings_);
  if (!may_be_kaldi) return true;
  if (auto first = rows_(Detail::fields)) ahead_.push_back(std::move(*first));
  warnings_.clear();
  return !ahead_.empty();
}

void Reader::open_lines(const fs::path& file, const ManifestOptions& options,
                        RowSource (*rows)(Lines&)) {
  constexpr std::size_t kFirstRows = 32;
  lines_ = std::make_unique<Lines>(file, options);
  rows_ = rows(*lines_);
  while (ahead_.size() < kFirstRows) {
    auto row = rows_(Detail::fields);
    if (!row) break;
    ahead_.push_back(std::move(*row));
  }
  if (options.audio_root.empty()) find_root();
  root_ = lines_->root();
}

// Picks one audio root for all rows, judging by the first rows. If each row tried every root, a
// missing file could silently be replaced by one of the same name elsewhere.
void Reader::find_root() {
  const auto is_relative = [](const ManifestRow& row) {
    return !row.fault && fs::path(row.file).is_relative() && text::is_text(row.file);
  };
  for (const fs::path& root : {lines_->root(), lines_->root() / "clips", fs::path()}) {
    const auto is_there = [&](const ManifestRow& row) {
      std::error_code unknown;
      return is_relative(row) && exists(locate(root, row.file), unknown);
    };
    if (std::ranges::none_of(ahead_, is_there)) continue;
    for (ManifestRow& row : ahead_) {
      if (is_relative(row)) row.path = locate(root, row.file);
    }
    return lines_->set_root(root);
  }
}

std::optional<ManifestRow> Reader::take(Detail detail) {
  if (ahead_.empty()) return rows_(detail);
  ManifestRow row = std::move(ahead_.front());
  ahead_.pop_front();
  return row;
}

}  // namespace manifest

struct ManifestReader::State : manifest::Reader {
  using Reader::Reader;
};

ManifestReader::ManifestReader(const std::filesystem::path& manifest,
                               std::vector<std::string> extensions, const ManifestOptions& options)
    : state_(with_errors(
          [&] { return std::make_unique<State>(manifest, options, std::move(extensions)); })) {}

std::vector<std::string> ManifestReader::warnings() const {
  return state_of(state_, "ManifestReader").warnings();
}

std::optional<ManifestRow> ManifestReader::next() {
  return with_errors([&] { return state_of(state_, "ManifestReader").next(); });
}

ManifestReader::~ManifestReader() = default;
ManifestReader::ManifestReader(ManifestReader&& other) noexcept = default;
ManifestReader& ManifestReader::operator=(ManifestReader&& other) noexcept = default;

}  // namespace pinna

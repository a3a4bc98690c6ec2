#include "cli/row_subtitles.hpp"

#include <fstream>
#include <sstream>
#include <unordered_set>

#include "cli/output_file.hpp"
#include "cli/output_names.hpp"

namespace cli {
namespace {

// Rows may share a name, and a job never sees them all, so each file has its row's key too.
std::string file_name(const pinna::ManifestRow& row, pinna::Format format) {
  std::string name = row.id.empty() ? row.path.stem().string() : row.id;
  if (name.size() > 200) name = "row";
  std::ranges::replace_if(name, [](unsigned char c) { return c == '/' || c < ' '; }, '_');
  std::ostringstream file;
  file << name << '.' << std::hex << row.key << '.' << to_string(format);
  return file.str();
}

// A line in the job's state for each file that it has written.
class Ledger {
 public:
  explicit Ledger(std::filesystem::path path) : path_(std::move(path)) {}

  void add(const std::string& digest) const {
    std::ofstream(path_, std::ios::app) << '\n' << digest;
  }

  // Of earlier runs. Most runs never ask.
  bool has(const std::string& digest) {
    if (!earlier_) {
      std::ifstream file(path_);
      earlier_.emplace(std::istream_iterator<std::string>(file),
                       std::istream_iterator<std::string>());
    }
    return earlier_->contains(digest);
  }

 private:
  std::filesystem::path path_;
  std::optional<std::unordered_set<std::string>> earlier_;
};

}  // namespace

void write_row_subtitles(const RowSubtitles& subtitles, pinna::BatchOptions& batch) {
  check_limits(subtitles.limits);
  make_writable_folder(subtitles.folder);
  Ledger ledger(weakly_canonical(absolute(batch.output)).concat(".state") / "subtitles");
  batch.on_transcript = [subtitles, ledger](const pinna::ManifestRow& row,
                                            const pinna::Transcript& transcript) mutable {
    const auto& [folder, format, limits, overwrites] = subtitles;
    const std::string name = file_name(row, format);
    const std::string text = render(format, row.file, transcript, limits);
    const auto present = content_of(folder / name);
    if (present && !overwrites && *present != text && !ledger.has(digest_of(name + *present))) {
      throw pinna::Error(
          pinna::ErrorCode::invalid_argument,
          (folder / name).string() + " holds other subtitles; move it away, or give --overwrite");
    }
    ledger.add(digest_of(name + text));
    pinna::write_atomically(folder / name, text);
  };
}

}  // namespace cli

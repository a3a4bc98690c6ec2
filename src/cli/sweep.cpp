#include "cli/sweep.hpp"

#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>

#include "cli/run_progress.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;

// The encoded inputs by their recordings' paths and, for a corpus that has moved, by their names.
class Sources {
 public:
  explicit Sources(const std::vector<Input>& inputs) {
    for (const Input& input : inputs) {
      if (input.fault) throw pinna::Error(*input.fault);
      const fs::path source = pinna::inspect_encoded(input.encoded).source_path;
      files_.emplace(source, input.encoded);
      files_.emplace(source.filename(), input.encoded);
    }
  }

  [[nodiscard]] std::optional<fs::path> find(const fs::path& audio) const {
    std::error_code unknown;
    for (const fs::path& key : {weakly_canonical(absolute(audio), unknown), audio.filename()}) {
      if (files_.count(key) == 1) return files_.find(key)->second;
    }
    return std::nullopt;
  }

 private:
  std::multimap<fs::path, fs::path> files_;
};

std::vector<pinna::KnownText> read_reference(const fs::path& manifest, const Sources& sources,
                                             Console& console) {
  std::vector<pinna::KnownText> known;
  std::size_t missing = 0;
  for (pinna::ManifestReader reader(manifest); const auto row = reader.next();) {
    if (row->fault) throw pinna::Error(*row->fault);
    const auto file = sources.find(row->path);
    // The file's own length shows that it holds only the part from the row's start to its end.
    const bool is_cut = row->may_be_cut && (!file || pinna::inspect_encoded(*file).duration <
                                                         row->duration.value_or(-1) + 1);
    if (!row->text || (row->offset > 0 && !is_cut)) {
      throw pinna::Error(pinna::ErrorCode::invalid_argument,
                         manifest.string() + ", line " + std::to_string(row->line) +
                             ": a row must be a whole recording, with its text and no offset");
    }
    if (file) {
      known.push_back({*file, *row->text});
    } else {
      ++missing;
    }
  }
  if (known.empty()) {
    throw pinna::Error(pinna::ErrorCode::invalid_argument,
                       manifest.string() + " names none of the encoded recordings");
  }
  if (missing > 0) {
    console.warn("left out " + std::to_string(missing) +
                 " rows of the reference that are not encoded");
  }
  return known;
}

std::string error_percent(const pinna::SweepPoint& point) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(2)
       << 100 * static_cast<double>(point.errors) /
              static_cast<double>(std::max<std::size_t>(point.words, 1));
  return text.str();
}

}  // namespace

Status sweep(const std::vector<Input>& inputs, const std::filesystem::path& reference,
             const EngineArguments& engine, const pinna::SweepGrid& grid, Console& console) {
  const auto known = read_reference(reference, Sources(inputs), console);
  const auto points = load_model(engine.model, console).sweep(known, grid, engine.transcription);
  std::ostringstream table;
  table << "lm_weight\tword_bonus\twer\terrors\twords\n";
  for (const pinna::SweepPoint& point : points) {
    table << point.lm_weight << '\t' << point.word_bonus << '\t' << error_percent(point) << '\t'
          << point.errors << '\t' << point.words << '\n';
  }
  const pinna::SweepPoint best = std::ranges::min(points, {}, &pinna::SweepPoint::errors);
  table << "best: --lm-weight " << best.lm_weight << " --word-bonus " << best.word_bonus << " (WER "
        << error_percent(best) << "%)\n";
  console.print(table.str());
  Status status = Status::complete;
  for (const pinna::KnownText& each : known) {
    if (pinna::inspect_encoded(each.file).complete) continue;
    console.warn(each.file.string() + " lacks audio that could not be read");
    status = Status::incomplete;
  }
  return status;
}

}  // namespace cli

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "corpus/arrangement.hpp"
#include "corpus/audio_checksums.hpp"

namespace pinna {
namespace corpus {
namespace {

using Paths = std::span<const std::filesystem::path>;

std::optional<Settings> common_settings(Paths shards) {
  std::optional<Settings> common;
  std::filesystem::path first;
  for (const auto& shard : shards) {
    if (!exists(shard)) fail(ErrorCode::io, "there is no file ", shard.string());
    auto settings = StateFolder::stored_settings(shard);
    if (!settings) continue;
    // Shards that differ in `use_start_end` have different keys, and are reported as missing rows.
    if (common) (*settings)["use_start_end"] = common->value("use_start_end", Settings(false));
    (*settings)["shard"] = "0/1";
    if (!common) {
      common = settings;
      first = shard;
    } else if (const std::string changed = differences(*common, *settings); !changed.empty()) {
      fail(ErrorCode::io, "the shards were not made alike: from ", first.string(), " to ",
           shard.string(), ", ", changed);
    }
    // A version 1 shard lacks some settings, so take them from the others.
    for (const auto& [name, value] : settings->items()) common->emplace(name, Settings(value));
  }
  return common;
}

bool mixes_times(Paths shards) {
  std::set<Settings> ways;
  for (const auto& shard : shards) {
    if (const auto settings = StateFolder::stored_settings(shard))
      ways.insert(settings->value("use_start_end", Settings(false)));
  }
  return ways.size() > 1;
}

[[noreturn]] void refuse(const StateFolder& state) {
  fail(ErrorCode::io, state.output().string(),
       " holds transcripts that the shards lack; choose another output");
}

// Returns, by key, the output's and the shards' audio checksums where they differ. Throws if
// merging would lose one of the output's transcripts.
std::unordered_map<std::uint64_t, std::pair<std::string, std::string>> changed_checksums(
    const ResultIndex& present, const ResultIndex& merged, const StateFolder& state) {
  std::unordered_map<std::uint64_t, std::pair<std::string, std::string>> marks;
  LineTexts old_text(present);
  LineTexts new_text(merged);
  Claims claims(merged);
  for (const StoredLine& line : present.lines) {
    const StoredLine* next = claims.take(line.key);
    if (line.outcome == Outcome::failed) continue;
    if (next == nullptr || next->outcome == Outcome::failed) refuse(state);
    const std::string then = old_text(line);
    const std::string now = new_text(*next);
    // Rows that share a key may have swapped lines.
    if (then == now || (merged.count(line.key) > 1 && has_same_outcome(then, now))) continue;
    const std::pair both(stored_field(then, "audio_mark"), stored_field(now, "audio_mark"));
    if (both.first != both.second) {
      marks.emplace(line.key, both);
    } else if (next->outcome >= line.outcome) {
      refuse(state);  // The output's line was edited by hand, or retried since.
    }
  }
  return marks;
}

// Throws if merging would overwrite a transcript that should be kept. Of two transcripts of
// different audio, the one to keep is that of the current recording.
void check_nothing_is_lost(const StateFolder& state, const ResultIndex& merged,
                           const std::optional<Settings>& settings,
                           const std::filesystem::path& manifest, const ManifestOptions& reading,
                           const std::filesystem::path& origin) {
  const ResultIndex present({state.output()});
  const auto before = StateFolder::stored_settings(state.output());
  if (present.lines.size() > present.failed && before && settings &&
      !differences(*before, *settings).empty())
    refuse(state);
  auto changed = changed_checksums(present, merged, state);
  AudioChecksums marks;
  for (ManifestReader reader(manifest, {}, reading); !changed.empty();) {
    auto row = reader.next();
    if (!row) refuse(state);
    const auto found = changed.extract(row->key);
    if (!found) continue;
    if (!exists(row->path)) row->path = origin / row->file;
    const auto is_current = [&](const std::string& mark) {
      return !mark.empty() && marks.like(mark, *row, {}) == mark;
    };
    if (is_current(found.mapped().first) || !is_current(found.mapped().second)) refuse(state);
  }
}

BatchProgress merge(const std::filesystem::path& manifest, Paths shards,
                    const std::filesystem::path& output) {
  check_different_files(manifest, output);
  const auto settings = common_settings(shards);
  const ResultIndex results({shards.begin(), shards.end()});
  bool has_unchecked = false;
  for (const auto& shard : shards) {
    if (StateFolder::stored_settings(shard) || !ResultIndex({shard}).settings_marks.contains(""))
      continue;
    log(LogLevel::warning, shard.string(), " has no state, so its settings are not checked");
    has_unchecked = true;
  }
  std::set<std::string> marks = results.settings_marks;
  marks.erase("");
  if (settings) marks.insert(settings_mark(*settings));
  if (marks.size() > 1)
    fail(ErrorCode::io, "the shards were not made alike: their models or options differ");
  ManifestOptions reading;
  if (const Settings stored =
          settings.value_or(Settings::object()).value("use_start_end", Settings(false));
      stored.is_boolean() && (settings || has_unchecked)) {
    reading.use_start_end = stored.get<bool>();
  }
  const Arrangement arranged(manifest, reading, {}, results, [] {});
  if (arranged.missing > 0) {
    fail(ErrorCode::io, "the shards lack ", arranged.missing, " of the rows of ", manifest.string(),
         " (", join(arranged.first_missing), arranged.missing > 3 ? ", ..." : "",
         "); one is unfinished or was left out",
         mixes_times(shards) ? ". Or they differ in the use of start and end: do those that lack "
                               "--no-start-end again with it"
                             : "");
  }
  if (arranged.duplicates > 0) {
    fail(ErrorCode::io, "the shards hold ", arranged.duplicates,
         " rows more than once; one was given twice, or they are of different splits");
  }
  const StateFolder state(output);
  const std::string origin = StateFolder::stored_origin(shards.front());
  check_nothing_is_lost(state, results, settings, manifest, reading, origin);
  state.forget_stamps();
  // Unchecked results get no stored settings, so that no job can resume from them.
  if (settings && !has_unchecked) {
    state.store(*settings, origin);
  } else {
    state.forget_settings();
  }
  write_lines(results, arranged.order, arranged.rewritten, state, [] {});
  for (const auto& shard : shards) state.add_stamps(StateFolder::stamps_of(shard));
  if (arranged.unclaimed > 0) {
    log(LogLevel::warning, "the last ", arranged.unclaimed,
        " results match no row of the manifest");
  }
  const std::size_t rows = arranged.done + arranged.failed;
  return {.done = arranged.done,
          .failed = arranged.failed,
          .earlier = rows,
          .total = rows,
          .finished = true,
          .incomplete = arranged.incomplete};
}

}  // namespace
}  // namespace corpus

BatchProgress merge_shards(const std::filesystem::path& manifest, corpus::Paths shards,
                           const std::filesystem::path& output) {
  try {
    return corpus::merge(manifest, shards, output);
  } catch (...) {
    throw current_error();
  }
}

}  // namespace pinna

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "corpus/arrangement.hpp"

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
    if (!settings) {
      if (!ResultIndex({shard}).settings_marks.contains("")) continue;
      fail(ErrorCode::io, shard.string(), " has lost its state, so its settings cannot be checked");
    }
    // Shards that read a manifest's times differently have other keys, which shows as missing rows.
    if (common) (*settings)["use_start_end"] = common->value("use_start_end", Settings(false));
    (*settings)["shard"] = "0/1";
    if (!common) {
      common = settings;
      first = shard;
    } else if (const std::string changed = differences(*common, *settings); !changed.empty()) {
      fail(ErrorCode::io, "the shards were not made alike: from ", first.string(), " to ",
           shard.string(), ", ", changed);
    }
    // A shard of version 1 lacks some of them.
    for (const auto& [name, value] : settings->items()) common->emplace(name, Settings(value));
  }
  return common;
}

void check_nothing_is_lost(const StateFolder& state, const ResultIndex& merged,
                           const std::optional<Settings>& settings) {
  const ResultIndex present({state.output()});
  const auto before = StateFolder::stored_settings(state.output());
  const bool are_alike = !before || !settings || differences(*before, *settings).empty();
  LineTexts old_text(present);
  LineTexts new_text(merged);
  // A line that differs from the shards' for no such reason has been corrected by hand.
  const auto supersedes = [&](const StoredLine& next, const StoredLine& line) {
    const std::string then = old_text(line);
    const std::string now = new_text(next);
    const auto differ_in = [&](const char* name) {
      return stored_field(then, name) != stored_field(now, name);
    };
    if (next.outcome == Outcome::failed) return false;
    return then == now || line.outcome == Outcome::incomplete || differ_in("audio_mark") ||
           has_same_outcome(then, now);
  };
  Claims claims(merged);
  for (const StoredLine& line : present.lines) {
    const StoredLine* replacement = claims.take(line.key);
    if (line.outcome == Outcome::failed) continue;
    if (are_alike && replacement != nullptr && supersedes(*replacement, line)) continue;
    fail(ErrorCode::io, state.output().string(),
         " holds transcripts that the shards lack; choose another output");
  }
}

BatchProgress merge(const std::filesystem::path& manifest, Paths shards,
                    const std::filesystem::path& output) {
  check_apart(manifest, output);
  const auto settings = common_settings(shards);
  const ResultIndex results({shards.begin(), shards.end()});
  std::set<std::string> marks = results.settings_marks;
  marks.erase("");
  if (settings) marks.insert(settings_mark(*settings));
  if (marks.size() > 1)
    fail(ErrorCode::io, "the shards were not made alike: their models or options differ");
  const Settings use_times =
      settings ? settings->value("use_start_end", Settings(false)) : Settings();
  const ManifestOptions reading{.use_start_end = use_times.is_boolean()
                                                     ? std::optional(use_times.get<bool>())
                                                     : std::nullopt};
  const Arrangement arranged(manifest, reading, {}, results, [] {});
  if (arranged.missing > 0) {
    fail(ErrorCode::io, "the shards lack ", arranged.missing, " of the rows of ", manifest.string(),
         " (", join(arranged.first_missing), arranged.missing > 3 ? ", ..." : "",
         "); one is unfinished or was left out");
  }
  if (arranged.doubled > 0) {
    fail(ErrorCode::io, "the shards hold ", arranged.doubled,
         " rows more than once; one was given twice, or they are of different splits");
  }
  const StateFolder state(output);
  check_nothing_is_lost(state, results, settings);
  state.forget_stamps();
  if (settings) state.store(*settings, StateFolder::stored_origin(shards.front()));
  write_lines(results, arranged.order, arranged.rewritten, state, [] {});
  for (const auto& shard : shards) state.add_stamps(StateFolder::stamps_of(shard));
  if (arranged.strays > 0) {
    log(LogLevel::warning, "the last ", arranged.strays, " results are of no row of the manifest");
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

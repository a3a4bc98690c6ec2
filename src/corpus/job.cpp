#include "corpus/job.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "corpus/arrangement.hpp"
#include "corpus/freshness.hpp"
#include "corpus/row_counter.hpp"
#include "corpus/unused_times.hpp"

namespace pinna::corpus {
namespace {

using Clock = std::chrono::steady_clock;

// Validates the options before the state folder is created.
BatchOptions checked(BatchOptions options) {
  check(options.shard);
  if (std::error_code unknown; is_other(options.manifest, unknown)) {
    fail(ErrorCode::invalid_argument, options.manifest.string(),
         " is a pipe or a device, but a manifest is read more than once; save it to a file");
  }
  check_different_files(options.manifest, options.output);
  if (ManifestReader reader(options.manifest, {}, options.reading); !reader.next()) {
    for (const std::string& warning : reader.warnings()) log(LogLevel::warning, warning);
    fail(ErrorCode::invalid_argument, options.manifest.string(), " names no recordings");
  }
  if (!StateFolder::stored_settings(options.output)) std::ignore = ResultIndex({options.output});
  return options;
}

}  // namespace

Job::Job(BatchOptions options)
    : options_(checked(std::move(options))),
      state_(options_.output),
      initial_index_(ResultIndex({state_.output()})) {
  if (exists(state_.output())) {
    std::ignore = File(state_.output(), O_WRONLY);
    const auto stored = StateFolder::stored_settings(state_.output());
    ignores_start_end_ = !options_.reading.use_start_end.has_value() && stored &&
                         stored->value("use_start_end", Settings(false)) == false &&
                         must_ignore_start_end(options_, ResultIndex({state_.output()}));
    if (ignores_start_end_) options_.reading.use_start_end = false;
  }
  warn_once(ManifestReader(options_.manifest, {}, options_.reading).warnings());
}

void Job::warn_once(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    if (warned_.insert(warning).second) log(LogLevel::warning, warning);
  }
}

Settings Job::adopt(const Settings& settings, const ResultIndex& results) {
  const std::string name = options_.output.string();
  auto stored = StateFolder::stored_settings(state_.output());
  // Deleting the output is how a user restarts a job from scratch.
  if (!exists(state_.output()) || !stored) {
    state_.forget_windows();
    state_.forget_stamps();
  }
  if (results.lines.empty() && !state_.has_windows()) return settings;
  if (stored && !options_.reading.use_start_end.has_value() &&
      stored->value("use_start_end", Settings()) != true) {
    (*stored)["use_start_end"] = nullptr;
  }
  if (const std::string changed = stored ? differences(*stored, settings) : ""; !changed.empty()) {
    fail(ErrorCode::invalid_argument, name, " was begun with other settings: ", changed,
         ". Use those again, or another output");
  }
  for (const std::string& mark : results.settings_marks) {
    if (!stored && (mark.empty() || settings.contains("voices"))) {
      fail(ErrorCode::invalid_argument, name,
           " has lost its state, so its settings cannot be checked; restore ", name,
           ".state, or use another output");
    }
    if (mark.empty() || mark == settings_mark(settings)) continue;
    fail(ErrorCode::invalid_argument, name,
         " holds results of another model or other options. Use those again, or another output");
  }
  Settings kept = settings;
  if (stored && stored->contains("voices")) kept["voices"] = stored->at("voices");
  return kept;
}

void Job::drop_lines(ResultIndex& results, const std::function<bool(const StoredLine&)>& goes) {
  if (!results.has_holes && std::ranges::none_of(results.lines, goes)) return;
  Order kept;
  for (const StoredLine& line : results.lines) {
    if (!goes(line)) kept.push_back(&line);
  }
  std::ranges::sort(kept, {}, &StoredLine::offset);
  write_lines(results, kept, {}, state_, [this] { heartbeat(); });
  results = ResultIndex({state_.output()});
}

bool Job::recover(const Settings& settings, ResultIndex& results) {
  const Settings kept = adopt(settings, results);
  const std::string origin = origin_of(options_);
  const bool has_moved = origin != StateFolder::stored_origin(state_.output());
  if (has_moved) check_same_corpus(options_, results, [this] { heartbeat(); });
  progress_.done = results.lines.size() - results.failed;
  progress_.incomplete = results.incomplete;
  progress_.failed = results.failed;
  const std::size_t lines = progress_.earlier = results.lines.size();
  const Freshness found(options_, results, state_, has_moved, [this] { heartbeat(); });
  state_.store(kept, origin);
  if (!found.stale.empty()) {
    // Keep a copy of the stale lines, which the user may have corrected by hand.
    const File replaced(state_.replaced_lines(), O_WRONLY | O_CREAT | O_APPEND);
    LineTexts text_of(results);
    for (const StoredLine& line : results.lines) {
      if (found.stale.contains(line.key)) replaced.write(text_of(line) + '\n');
    }
    replaced.sync();
    log(LogLevel::warning, "doing ", counted(found.stale.size(), "row"),
        " again, whose audio has changed; the earlier results are in ", replaced.path().string());
  }
  drop_lines(results, [&](const StoredLine& line) {
    return found.stale.contains(line.key) ||
           (options_.retry_failed && line.outcome == Outcome::failed);
  });
  const File output(state_.output(), O_WRONLY | O_CREAT);
  if (output.size() > results.whole_bytes) output.truncate(results.whole_bytes);
  if (options_.retry_failed) {
    // Incomplete results stay in the file until they are replaced, since a retry may fail.
    std::erase_if(results.lines,
                  [](const StoredLine& line) { return line.outcome == Outcome::incomplete; });
    results.incomplete = 0;
  }
  return found.has_new_rows || results.lines.size() < lines;
}

void Job::report() {
  const auto now = Clock::now();
  progress_.elapsed_seconds = std::chrono::duration<double>(now - start_).count();
  if (!options_.on_progress || callback_error_ || now < next_report_) return;
  next_report_ = now + std::chrono::milliseconds(100);
  try {
    options_.on_progress(progress_);
  } catch (...) {
    callback_error_ = std::current_exception();
    stop();
  }
}

void Job::heartbeat() {
  report();
  if (stopping_) fail(ErrorCode::cancelled, "the job was stopped");
}

// Returns false if the job was stopped.
bool Job::transcribe(api::Core& core, const TranscribeOptions& options, const Settings& settings,
                     const ResultIndex& results) {
  const std::size_t earlier = progress_.earlier = results.lines.size();
  const File output(state_.output(), O_WRONLY | O_APPEND);
  const RowCounter survey(options_, results);
  Slices slices(options_, results);
  Run run(core, options, slices, state_, output, settings_mark(settings));
  run.on_transcript = options_.on_transcript;
  const auto note = [&] {
    const Run::Tally tally = run.tally();
    progress_.done = earlier - results.failed + tally.done;
    progress_.incomplete = results.incomplete + tally.incomplete;
    progress_.failed = results.failed + tally.failed;
    progress_.audio_seconds = tally.seconds;
    const auto totals = survey.totals();
    if (!totals) return;
    progress_.total = earlier + totals->rows;
    if (const double worked = tally.weight - tally.resumed_weight; worked > 0) {
      progress_.seconds_left =
          progress_.elapsed_seconds * std::max(totals->weight - tally.weight, 0.0) / worked;
    }
  };
  bool is_over = false;
  while (!is_over && !stopping_) {
    is_over = !run.advance();
    note();
    report();
  }
  note();
  const double seconds = progress_.audio_seconds;  // Cancelled rows drop out of the tally.
  run.shut_down();
  note();
  progress_.audio_seconds = std::max(progress_.audio_seconds, seconds);
  return is_over;
}

void Job::put_in_order(const ResultIndex& results) {
  const Arrangement arranged(options_.manifest, options_.reading, options_.shard, results,
                             [this] { heartbeat(); });
  if (arranged.order.size() < results.lines.size() || !arranged.rewritten.empty() ||
      !std::ranges::is_sorted(arranged.order, {}, &StoredLine::offset)) {
    write_lines(results, arranged.order, arranged.rewritten, state_, [this] { heartbeat(); });
  }
  warn_once(arranged.warnings);
  if (arranged.unclaimed > 0) {
    log(LogLevel::warning, "the last ", arranged.unclaimed,
        " results match no row of the manifest");
  }
  if (arranged.failed == 0 && arranged.missing == 0) state_.forget_windows();
  const std::size_t fresh = progress_.done + progress_.failed - progress_.earlier;
  const std::size_t rows = arranged.done + arranged.failed;
  progress_.done = arranged.done;
  progress_.incomplete = arranged.incomplete;
  progress_.failed = arranged.failed;
  progress_.earlier = rows - std::min(fresh, rows);
  progress_.total = rows + arranged.missing;
  progress_.finished = arranged.missing == 0;
  progress_.seconds_left = progress_.finished ? std::optional(0.0) : std::nullopt;
}

// A job that was begun with greedy search keeps it, unless a beam size is given.
bool Job::was_begun_greedy(const api::Core& core, TranscribeOptions options,
                           const ResultIndex& results) const {
  if (!core.plan(options).is_beam_adaptive || !exists(state_.output())) return false;
  if (results.lines.empty() && !state_.has_windows()) return false;
  if (const auto stored = StateFolder::stored_settings(state_.output())) {
    return stored->value("beam_size", Settings()) == 1;
  }
  options.beam_size = 1;
  return results.settings_marks.contains(settings_mark(settings_of(core, options, options_)));
}

void Job::work(api::Core& core, TranscribeOptions options) {
  if (options.on_segment || options.on_progress) {
    fail(ErrorCode::invalid_argument, "a batch takes no callbacks for single recordings");
  }
  progress_ = {};
  start_ = Clock::now();
  ResultIndex results =
      initial_index_ ? std::move(*initial_index_) : ResultIndex({state_.output()});
  initial_index_.reset();
  if (was_begun_greedy(core, options, results)) {
    options.beam_size = 1;
    if (options_.shard.count > 1) {
      warn_once(
          {"this shard goes on with greedy search; to merge it, give the others a beam_size of 1"});
    }
  }
  const Settings settings = settings_of(core, options, options_);
  if (recover(settings, results)) {
    if (!transcribe(core, options, settings, results)) return;
    results.lines.clear();
    results = ResultIndex({state_.output()});
    if (ignores_start_end_) must_ignore_start_end(options_, results);
  }
  put_in_order(results);
}

// An error while stopping, such as a full disk, is still thrown, or the caller would assume that
// everything was saved.
BatchProgress Job::run(api::Core& core, const TranscribeOptions& options) {
  std::optional<Error> fault;
  try {
    work(core, options);
  } catch (...) {
    fault = current_error();
    if (stopping_ && fault->code() == ErrorCode::cancelled) fault.reset();
  }
  if (!fault) report();
  stopping_ = false;
  const std::exception_ptr from_callback = std::exchange(callback_error_, nullptr);
  if (fault) throw Error(*fault);
  if (from_callback) std::rethrow_exception(from_callback);
  return progress_;
}

}  // namespace pinna::corpus

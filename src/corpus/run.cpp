#include "corpus/run.hpp"

#include <ranges>

#include "base/error.hpp"
#include "base/log.hpp"
#include "corpus/result_line.hpp"
#include "corpus/resume_log.hpp"
#include "manifest/times.hpp"

namespace pinna::corpus {
namespace {

using namespace std::chrono_literals;

// Without this limit, a dead device would fail the rest of the corpus within minutes.
constexpr std::size_t kMaxConsecutiveErrors = 20;

// Adds a row's progress to the tally. Earlier runs transcribed its first `resumed_seconds`.
void count(Run::Tally& tally, double weight, double resumed_seconds, const Progress& progress) {
  const double resumed = std::min(resumed_seconds, progress.transcribed);
  tally.seconds += progress.transcribed - resumed;
  const double duration = progress.duration.value_or(0);
  if (duration <= 0) return;
  tally.weight += weight * progress.transcribed / duration;
  tally.resumed_weight += weight * resumed / duration;
}

}  // namespace

struct Run::Mailbox {
  struct Update {
    std::size_t number;
    std::optional<assembly::WindowTranscript> window;  // nullopt means that the row has ended.
  };

  void post(Update item) {
    const std::scoped_lock lock(mutex);
    updates.push_back(std::move(item));
    arrived.notify_one();
  }

  std::mutex mutex;
  std::condition_variable arrived;
  std::vector<Update> updates;
  std::map<std::size_t, Progress> progress;
};

Run::Run(api::Core& core, TranscribeOptions options, Slices& slices, const StateFolder& state,
         const File& output, std::string settings_mark)
    : core_(core),
      precision_(core.backend->precisions()),
      settings_mark_(std::move(settings_mark)),
      plans_(core, std::move(options)),
      slices_(slices),
      state_(state),
      output_(output),
      mailbox_(std::make_shared<Mailbox>()) {}

Run::~Run() {
  cancel_all();
}

void Run::cancel_all() {
  for (const auto& row : std::views::reverse(active_)) {
    row.second.job.cancel();
  }
}

bool Run::advance() {
  bool is_reading = false;
  for (std::size_t count = 0; !is_reading && !slices_.exhausted() && core_.has_room();) {
    auto row = slices_.next();
    is_reading = !row || ++count == Slices::kRows;
    if (row) submit(std::move(*row));
  }
  const bool is_idle = slices_.exhausted() && active_.empty();
  const bool is_over = is_idle && !try_again();
  store_updates(is_reading || is_over ? 0ms : 100ms);
  if (consecutive_errors_ == 0) try_again();
  return !is_over;
}

// Resubmits the rows that await their one retry, and returns whether there were any. Called once
// the device is known to work, or when no other work is left.
bool Run::try_again() {
  const bool has_any = !retry_later_.empty();
  for (auto& [source, error] : std::exchange(retry_later_, {})) {
    source.is_second_try = true;
    submit(std::move(source));
  }
  return has_any;
}

void Run::shut_down() {
  cancel_all();
  for (const auto& [number, active] : active_) api::Access::state(active.job).wait();
  store_updates(0ms);
  sync();
}

// A row's saved windows are deleted only after its result is synced, or a power cut could lose
// both.
void Run::sync() {
  output_.sync();
  for (const std::uint64_t key : std::exchange(unsynced_, {})) state_.forget(key);
}

void Run::submit(WeighedRow source) {
  const ManifestRow& row = source.row;
  if (row.fault) return store_failure(source, *row.fault);
  engine::Request request;
  try {
    request.options = plans_.of(row);
  } catch (const Error& error) {
    return store_failure(source, error);
  }
  const auto audio = std::make_shared<AudioState>();
  request.input = [row, audio, marks = checksums_,
                   open = audio::part_opener(manifest::part_of(row),
                                             inference::audio_choice(*request.options.asked))](
                      const audio::Signals& signals) {
    *audio = marks->of(row, signals.abandoned);
    return open(signals);
  };
  std::set<std::string> precisions{precision_};
  double resumed_seconds = 0;
  std::vector<assembly::WindowTranscript> earlier;
  for (auto& [result, precision] : state_.windows(row.key)) {
    precisions.insert(precision);
    resumed_seconds =
        std::max(resumed_seconds, audio::seconds(result.begin) + audio::seconds(result.length));
    earlier.push_back(std::move(result));
  }
  const bool has_windows = !earlier.empty();
  const std::size_t number = submitted_++;
  request.on_progress = [number, mailbox = mailbox_](const Progress& progress) {
    const std::scoped_lock lock(mailbox->mutex);
    mailbox->progress[number] = progress;
  };
  request.listeners.push_back(std::make_unique<ResumeLog>(
      std::move(earlier), [number, mailbox = mailbox_](assembly::WindowTranscript window) {
        mailbox->post({number, std::move(window)});
      }));
  pinna::Job job = core_.submit(std::move(request));
  api::Access::state(job).when_settled(
      [number, mailbox = mailbox_] { mailbox->post({number, std::nullopt}); });
  active_.emplace(number, Active{std::move(source), std::move(job), std::move(precisions),
                                 resumed_seconds, has_windows, audio});
}

void Run::store_updates(std::chrono::milliseconds patience) {
  std::unique_lock lock(mailbox_->mutex);
  mailbox_->arrived.wait_for(lock, patience, [this] { return !mailbox_->updates.empty(); });
  auto updates = std::exchange(mailbox_->updates, {});
  lock.unlock();
  for (auto& [number, window] : updates) {
    Active& active = active_.at(number);
    if (window) {
      state_.save(active.source.row.key, {std::move(*window), precision_});
      active.has_windows = true;
    } else {
      store_outcome(active);
      active_.erase(number);
      const std::scoped_lock forgetting(mailbox_->mutex);
      mailbox_->progress.erase(number);
    }
  }
  if (const auto now = std::chrono::steady_clock::now(); now > next_sync_) {
    sync();
    next_sync_ = now + 5s;
  }
}

void Run::add_stamp(const Active& active) const {
  state_.add_stamps(std::array{Stamp{active.source.row.key, active.audio->stamp.value_or(0)}});
}

void Run::store_outcome(const Active& active) {
  Transcript transcript;
  try {
    transcript = active.job.get();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled) return;
    if (error.code() == ErrorCode::bad_audio) add_stamp(active);
    handle_error(active.source, error);
    return;
  }
  const ManifestRow& row = active.source.row;
  if (on_transcript) on_transcript(row, transcript);
  // The stamp is written first, so that a kill cannot leave a new line with an old stamp.
  add_stamp(active);
  output_.write(result_line(row, transcript,
                            {join(active.precisions, "+"), settings_mark_, active.audio->mark}));
  if (active.has_windows) unsynced_.push_back(row.key);
  for (const std::string& warning : transcript.warnings) {
    log(LogLevel::warning, row.file, ": ", warning);
  }
  consecutive_errors_ = 0;
  ++tally_.done;
  tally_.incomplete += transcript.complete ? 0 : 1;
  count(tally_, active.source.weight, active.resumed_seconds,
        {transcript.duration, transcript.duration});
}

void Run::handle_error(const WeighedRow& source, const Error& error) {
  const bool is_ours = error.code() == ErrorCode::internal ||
                       error.code() == ErrorCode::out_of_memory ||
                       error.code() == ErrorCode::bad_model;
  if (is_ours && !source.is_second_try) {
    retry_later_.emplace_back(source, error);
  } else {
    store_failure(source, error);
  }
  if (!is_ours || source.is_second_try || ++consecutive_errors_ < kMaxConsecutiveErrors) return;
  for (const auto& [each, its_error] : std::exchange(retry_later_, {}))
    store_failure(each, its_error);
  fail(error.code(), kMaxConsecutiveErrors,
       " rows in a row have failed, the last with: ", error.what(),
       "; the job stops, and they can be retried");
}

void Run::store_failure(const WeighedRow& source, const Error& error) {
  const auto& [row, weight, is_second_try] = source;
  output_.write(result_line(row, error));
  const bool names_row = row.fault || row.line == 0;
  log(LogLevel::warning, names_row ? "" : concat("line ", row.line, ": "), error.what());
  ++tally_.failed;
  tally_.weight += weight;
  tally_.resumed_weight += weight;  // A failed row must not count towards the speed.
}

Run::Tally Run::tally() const {
  Tally tally = tally_;
  const std::scoped_lock lock(mailbox_->mutex);
  for (const auto& [number, progress] : mailbox_->progress) {
    const auto found = active_.find(number);
    if (found == active_.end()) continue;
    count(tally, found->second.source.weight, found->second.resumed_seconds, progress);
  }
  return tally;
}

}  // namespace pinna::corpus

#include "live/stream.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/thread.hpp"
#include "base/waiting.hpp"

namespace pinna::live {
namespace {

constexpr const char* kName = "the stream";
constexpr double kMaxBacklogSeconds = 30;

SampleLayout layout_of(const Stream::Setup& setup) {
  const auto* layout = std::get_if<SampleLayout>(&setup.input);
  if (layout == nullptr) return {};
  audio::check_layout(kName, layout->rate, layout->channels);
  audio::check_sound_track(kName, setup.choice, 1);
  return *layout;
}

}  // namespace

Stream::Stream(Setup setup)
    : setup_(std::move(setup)),
      layout_(layout_of(setup_)),
      splitter_(kName, setup_.choice),
      diarizer_(std::bind_front(&Stream::emit, this)),
      captioner_({}, {}, std::bind_front(&Diarizer::take, &diarizer_)),
      decoder_(layout_.format) {
  apply_settings();
  const std::scoped_lock lock(mutex_);
  if (std::holds_alternative<audio::Opener>(setup_.input)) start_working();
}

// An earlier thread has let go of the lock for good, so joining it here cannot deadlock.
void Stream::start_working() {
  changed_.notify_all();
  if (is_working_ || has_ended_) return;
  try {
    thread_ = start_thread([this] { work(); });
    is_working_ = true;
  } catch (...) {
    end(current_error());
  }
}

void Stream::end(std::optional<Error> error) {
  error_ = std::move(error);
  has_ended_ = true;
  backlog_.clear();
  changed_.notify_all();
  wake_();
}

void Stream::work() {
  std::optional<Error> error;
  try {
    const std::optional<audio::ReadReport> report =
        std::holds_alternative<SampleLayout>(setup_.input) ? read_backlog() : read_source();
    if (!report) return;
    if (!stop_.stop_requested()) captioner_.flush();
    for (const std::string& warning : report->warnings) captioner_.warn(warning);
    for (const Gap& gap : report->gaps) captioner_.report(gap);
  } catch (...) {
    error = current_error();
  }
  const std::scoped_lock lock(mutex_);
  end(std::move(error));
}

audio::ReadReport Stream::read_source() {
  const std::stop_token stop = stop_.get_token();
  const auto wake_reader = [this] {
    const std::scoped_lock lock(mutex_);
    is_woken_ = true;
    changed_.notify_all();
  };
  const auto source = std::get<audio::Opener>(setup_.input)({stop, wake_reader});
  for (audio::Tracks tracks; !stop.stop_requested();) {
    const audio::Flow flow = source->read(tracks);
    pass_on(tracks);
    if (flow == audio::Flow::ended) return source->report();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] {
      return flow == audio::Flow::more || std::exchange(is_woken_, false) || is_closed_;
    });
    if (is_closed_) break;
  }
  return source->report();
}

// Returns nullopt if the stream has gone idle before its end.
std::optional<audio::ReadReport> Stream::read_backlog() {
  for (audio::Tracks tracks;;) {
    std::optional<Piece> piece = take_piece();
    if (!piece) return std::nullopt;
    if (!piece->samples.empty())
      splitter_.push(piece->samples, layout_.rate, layout_.channels, tracks);
    if (piece->is_last) splitter_.flush(tracks);
    pass_on(tracks, setup_.settings.is_real_time ? piece->waiting : 0);
    if (piece->is_last) break;
    if (piece->command) carry_out(std::move(*piece->command));
  }
  audio::ReadReport report = splitter_.report();
  const std::scoped_lock lock(decoding_, mutex_);
  if (!backlog_.empty() || decoder_.is_within_sample())
    report.warnings.emplace_back("the stream ends within a sample");
  return report;
}

void Stream::carry_out(Command command) {
  if (const Mark* mark = std::get_if<Mark>(&command)) {
    *mark == Mark::flush ? captioner_.flush() : captioner_.discard();
    return emit({.type = LiveEvent::Type::flushed, .heard = captioner_.heard()});
  }
  setup_.settings = std::get<Settings>(std::move(command));
  apply_settings();
}

void Stream::apply_settings() {
  const Settings& settings = setup_.settings;
  const std::stop_token stop = stop_.get_token();
  captioner_.reconfigure(settings.pace, settings.make_transcribe(stop));
  diarizer_.configure(settings.speakers,
                      settings.speakers ? settings.make_find_voices(stop) : nullptr);
  for (const std::string& warning : settings.warnings) captioner_.warn(warning);
}

void Stream::pass_on(audio::Tracks& tracks, double waiting) {
  if (tracks.empty()) return;
  diarizer_.push(tracks);
  downmix_.into_first(tracks, audio::kSampleRate);
  captioner_.push(tracks.front(), waiting);
  for (std::vector<float>& track : tracks) track.clear();
}

// Every block lasts 32 ms, so that the result does not depend on the sizes of the pushes.
std::optional<Stream::Piece> Stream::take_piece() {
  constexpr std::chrono::seconds kIdle{1};
  const std::size_t channels = layout_.channels;
  const std::size_t block = layout_.rate * 32 / 1000 * channels;
  std::unique_lock lock(mutex_);
  const bool has_work = changed_.wait_for(lock, stop_.get_token(), kIdle, [&] {
    return backlog_.size() >= block || !commands_.empty() || is_closed_;
  });
  if (!has_work || stop_.stop_requested()) {
    is_working_ = false;
    return std::nullopt;
  }
  const bool was_full = !has_room();
  const std::size_t available = std::min(
      backlog_.size(), commands_.empty() ? backlog_.size() : commands_.front().first - taken_);
  const std::size_t count = std::min(block, available / channels * channels);
  const auto last = backlog_.begin() + static_cast<std::ptrdiff_t>(count);
  Piece piece{{backlog_.begin(), last}};
  backlog_.erase(backlog_.begin(), last);
  taken_ += count;
  // A stream that is behind catches up before new settings, so that earlier audio keeps the old.
  const bool precedes_update =
      !commands_.empty() && std::holds_alternative<Settings>(commands_.front().second);
  piece.waiting = precedes_update
                      ? static_cast<double>(available - count) / layout_.channels / layout_.rate
                      : waiting_seconds();
  piece.is_last = count < block && commands_.empty();
  if (count < block && !commands_.empty()) {
    piece.command = std::move(commands_.front().second);
    commands_.pop_front();
  }
  changed_.notify_all();
  if (was_full && has_room()) wake_();
  return piece;
}

void Stream::emit(LiveEvent event) {
  const std::scoped_lock lock(mutex_);
  events_.push_back(std::move(event));
  changed_.notify_all();
  wake_();
}

void Stream::check_takes_samples() const {
  if (is_closed_) fail(ErrorCode::invalid_argument, "the stream is closed");
  if (!std::holds_alternative<SampleLayout>(setup_.input))
    fail(ErrorCode::invalid_argument, "the stream reads its own input");
}

double Stream::waiting_seconds() const {
  return static_cast<double>(backlog_.size()) / layout_.channels / layout_.rate;
}

bool Stream::has_room() const {
  return is_closed_ || has_ended_ || waiting_seconds() < kMaxBacklogSeconds;
}

bool Stream::push(std::span<const float> samples) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return has_room(); });
  check_takes_samples();
  if (has_ended_) return false;
  backlog_.insert(backlog_.end(), samples.begin(), samples.end());
  start_working();
  return !has_ended_;
}

bool Stream::push_bytes(std::string_view bytes) {
  const std::scoped_lock lock(decoding_);
  return push(decoder_.decode(bytes));
}

bool Stream::wait_for_room(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return changed_.wait_until(lock, deadline_after(timeout), [this] { return has_room(); });
}

void Stream::enqueue(Command command) {
  commands_.emplace_back(taken_ + backlog_.size(), std::move(command));
  start_working();
}

void Stream::mark(Mark mark) {
  const std::scoped_lock lock(decoding_, mutex_);
  check_takes_samples();
  if (mark == Mark::discard) {
    // A leftover byte would shift every later sample.
    decoder_ = audio::PcmDecoder(layout_.format);
    backlog_.resize(backlog_.size() / layout_.channels * layout_.channels);
  }
  enqueue(mark);
}

void Stream::update(TranscribeOptions options, const LiveOptions& live) {
  Settings settings = setup_.plan(std::move(options), live);
  const std::scoped_lock lock(mutex_);
  check_takes_samples();
  // Only the last of several updates with no audio between them has an effect.
  if (!commands_.empty() && commands_.back().first == taken_ + backlog_.size() &&
      std::holds_alternative<Settings>(commands_.back().second))
    commands_.pop_back();
  enqueue(std::move(settings));
}

void Stream::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  start_working();
}

void Stream::on_ready(std::function<void()> wake) {
  const std::scoped_lock lock(mutex_);
  wake_ = std::move(wake);
  wake_();
}

bool Stream::wait_for_event(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return changed_.wait_until(lock, deadline_after(timeout),
                             [this] { return !events_.empty() || has_ended_; });
}

std::optional<LiveEvent> Stream::next_event() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !events_.empty() || has_ended_; });
  if (events_.empty() && error_) throw Error(*error_);
  if (events_.empty()) return std::nullopt;
  LiveEvent event = std::move(events_.front());
  events_.pop_front();
  return event;
}

}  // namespace pinna::live

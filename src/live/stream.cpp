#include "live/stream.hpp"

#include <utility>

#include "audio/track_splitter.hpp"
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

void pass_on(audio::Tracks& tracks, Captioner& captioner, double waiting = 0) {
  if (!tracks.empty()) captioner.push(std::exchange(tracks.front(), {}), waiting);
}

}  // namespace

Stream::Stream(Setup setup)
    : setup_(std::move(setup)),
      layout_(layout_of(setup_)),
      decoder_(layout_.format),
      thread_(start_thread([this](const std::stop_token& stop) { work(stop); })) {}

void Stream::work(const std::stop_token& stop) {
  std::optional<Error> fault;
  try {
    Captioner captioner(setup_.pace, setup_.make_transcribe(stop),
                        std::bind_front(&Stream::emit, this));
    const auto warn = [&](const std::vector<std::string>& warnings) {
      for (const std::string& warning : warnings) captioner.warn(warning);
    };
    warn(setup_.warnings);
    const audio::ReadReport report = std::holds_alternative<SampleLayout>(setup_.input)
                                         ? read_backlog(captioner, stop)
                                         : read_source(captioner, stop);
    if (!stop.stop_requested()) captioner.flush();
    warn(report.warnings);
    for (const Gap& gap : report.gaps) captioner.report(gap);
  } catch (...) {
    fault = current_error();
  }
  const std::scoped_lock lock(mutex_);
  error_ = std::move(fault);
  has_ended_ = true;
  backlog_.clear();
  changed_.notify_all();
}

audio::ReadReport Stream::read_source(Captioner& captioner, const std::stop_token& stop) {
  const auto source = std::get<audio::Opener>(setup_.input)({stop, [this] {
                                                               const std::scoped_lock lock(mutex_);
                                                               is_woken_ = true;
                                                               changed_.notify_all();
                                                             }});
  for (audio::Tracks tracks; !stop.stop_requested();) {
    const audio::Flow flow = source->read(tracks);
    pass_on(tracks, captioner);
    if (flow == audio::Flow::ended) return source->report();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] {
      return flow == audio::Flow::more || std::exchange(is_woken_, false) || is_closed_;
    });
    if (is_closed_) break;
  }
  return source->report();
}

audio::ReadReport Stream::read_backlog(Captioner& captioner, const std::stop_token& stop) {
  audio::TrackSplitter splitter(kName, setup_.choice);
  for (audio::Tracks tracks; !stop.stop_requested();) {
    const Piece piece = take_piece(stop);
    if (!piece.samples.empty())
      splitter.push(piece.samples, layout_.rate, layout_.channels, tracks);
    if (piece.is_last) splitter.flush(tracks);
    pass_on(tracks, captioner, setup_.is_real_time ? piece.waiting : 0);
    if (piece.is_last) break;
    if (!piece.mark) continue;
    piece.mark == Mark::flush ? captioner.flush() : captioner.discard();
    emit({.type = LiveEvent::Type::flushed, .heard = captioner.heard()});
  }
  audio::ReadReport report = splitter.report();
  const std::scoped_lock lock(decoding_, mutex_);
  if (!backlog_.empty() || decoder_.is_within_sample())
    report.warnings.emplace_back("the stream ends within a sample");
  return report;
}

// Blocks are a fixed 32 ms, so that the result does not depend on the sizes of the pushes.
Stream::Piece Stream::take_piece(const std::stop_token& stop) {
  const std::size_t channels = layout_.channels;
  const std::size_t block = layout_.rate * 32 / 1000 * channels;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop,
                [&] { return backlog_.size() >= block || !marks_.empty() || is_closed_; });
  const std::size_t available = marks_.empty() ? backlog_.size() : marks_.front().first - taken_;
  const std::size_t count = std::min(block, available / channels * channels);
  const auto end = backlog_.begin() + static_cast<std::ptrdiff_t>(count);
  Piece piece{{backlog_.begin(), end}};
  backlog_.erase(backlog_.begin(), end);
  taken_ += count;
  piece.waiting = waiting_seconds();
  piece.is_last = count < block && marks_.empty();
  if (count < block && !marks_.empty()) {
    piece.mark = marks_.front().second;
    marks_.pop_front();
  }
  changed_.notify_all();
  return piece;
}

void Stream::emit(LiveEvent event) {
  const std::scoped_lock lock(mutex_);
  events_.push_back(std::move(event));
  changed_.notify_all();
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
  changed_.notify_all();
  return true;
}

bool Stream::push_bytes(std::string_view bytes) {
  const std::scoped_lock lock(decoding_);
  return push(decoder_.decode(bytes));
}

bool Stream::wait_for_room(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return changed_.wait_until(lock, deadline_after(timeout), [this] { return has_room(); });
}

void Stream::mark(Mark mark) {
  const std::scoped_lock lock(mutex_);
  check_takes_samples();
  marks_.emplace_back(taken_ + backlog_.size(), mark);
  changed_.notify_all();
}

void Stream::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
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

#include "engine/intake.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "speakers/options.hpp"
#include "windowing/level.hpp"

namespace pinna::engine {

using audio::Flow;

namespace {

std::vector<float> sum_of(const audio::Tracks& tracks, std::size_t first, std::size_t size) {
  std::vector<float> sum(size);
  for (const auto& track : tracks)
    std::ranges::transform(sum, std::span(track).subspan(first), sum.begin(), std::plus());
  return sum;
}

}  // namespace

Flow Intake::read_time_slice(std::uint64_t order) try {
  order_ = order;
  const std::size_t windows = windows_;
  const std::int64_t end = samples_ + static_cast<std::int64_t>(2 * limits_.longest);
  const auto* open = std::get_if<audio::Opener>(&input_);
  Flow flow = Flow::more;
  while (flow == Flow::more && windows_ == windows && samples_ < end && !job().ended()) {
    flow = open != nullptr ? read_samples(*open) : read_stored(*std::get<1>(input_));
  }
  return flow;
} catch (...) {
  job().fail(current_error());
  return Flow::ended;
}

// A source may not know its track count until it has read its first samples.
void Intake::announce(std::optional<double> seconds, std::size_t tracks) {
  announced_tracks_ = std::max<std::size_t>(tracks, 1);
  recording_->expect(seconds, source_ && source_->guesses_duration(), announced_tracks_);
}

Flow Intake::read_samples(const audio::Opener& open) {
  const Flow flow = clock_.time(&StageSeconds::reading, [&] {
    if (!source_)
      source_ = open({job().failure(), [&queue = queue_, order = order_] { queue.wake(order); }});
    return source_->read(tracks_);
  });
  if (flow == Flow::starved) {
    catch_up();
    return flow;
  }
  if (announced_tracks_ < std::max<std::size_t>(tracks_.size(), 1)) {
    announce(source_->expected_duration(), tracks_.size());
  }
  if (cutters_.empty()) add_cutters();
  samples_ += tracks_.empty() ? 0 : std::ssize(tracks_.front());
  if (router_) {
    clock_.time(&StageSeconds::detecting, [&] { router_->route(tracks_, flow == Flow::ended); });
  }
  cut_samples();
  for (std::vector<float>& samples : tracks_) samples.clear();
  if (flow != Flow::ended) return flow;
  catch_up();
  cut([](CutterEntry& each) { return each.cutter.finish(); });
  recording_->finish_reading(samples_, source_->report());
  return flow;
}

// The tracks advance together, a block at a time, so that the order of their windows depends
// neither on the sizes of the reads nor on the detector's helpers.
void Intake::cut_samples() {
  constexpr std::size_t kBlock = vad::Detector::kBlockSamples;
  const std::size_t count = tracks_.empty() ? 0 : tracks_.front().size();
  for (std::size_t first = 0; first < count; first += kBlock) {
    const std::size_t size = std::min(kBlock, count - first);
    cut([&](CutterEntry& each) {
      if (each.track) return each.cutter.push(std::span(tracks_[*each.track]).subspan(first, size));
      return each.cutter.push(sum_of(tracks_, first, size));
    });
  }
}

void Intake::catch_up() {
  for (std::size_t leaving = vad::Detector::kMaxQueuedBlocks; leaving-- > 0;) {
    cut([&](CutterEntry& each) { return each.cutter.catch_up(leaving); });
  }
}

// Diarization with a segmentation model skips the VAD, because that model finds more speech.
void Intake::add_cutters() {
  const TranscribeOptions& options = recording_->options();
  const auto threshold = [&](bool detects) {
    return detects ? std::optional(options.vad_threshold) : std::nullopt;
  };
  if (tracks_.size() > 1) router_.emplace(tracks_.size(), options.split_channels);
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    if (recording_->transcribes()) {
      cutters_.emplace_back(track, &Intake::enqueue, limits_.longest, threshold(options.vad),
                            helpers_, windowing::TrackCutter::Keeps::doubtful_sound);
    }
    const speakers::DiarizationOptions* diarization = recording_->speakers();
    if (diarization == nullptr || (track > 0 && !options.split_channels)) continue;
    cutters_.emplace_back(options.split_channels ? std::optional(track) : std::nullopt,
                          &Intake::enqueue_for_speakers, inference::kDiarizationWindows.longest,
                          threshold(!diarization->traits.has_segmentation), helpers_,
                          windowing::TrackCutter::Keeps::speech);
  }
}

Flow Intake::read_stored(const encoded::EncodedFile& file) {
  if (announced_tracks_ == 0) announce(audio::seconds(file.samples), file.tracks);
  if (stored_ < file.excerpts.size()) {
    const encoded::StoredExcerpt& next = file.excerpts[stored_++];
    enqueue(clock_.time(&StageSeconds::reading, [&] { return encoded::read_excerpt(next); }));
  }
  if (stored_ < file.excerpts.size()) return Flow::more;
  recording_->finish_reading(file.samples, file.report);
  return Flow::ended;
}

void Intake::cut(const std::function<std::vector<windowing::Excerpt>(CutterEntry&)>& step) {
  const auto take = [&](const CutterEntry& from, windowing::Excerpt excerpt) {
    excerpt.track = from.track.value_or(0);
    (this->*from.take)(std::move(excerpt));
  };
  const std::size_t windows = windows_;
  for (CutterEntry& each : cutters_) {
    for (windowing::Excerpt& excerpt :
         clock_.time(&StageSeconds::detecting, [&] { return step(each); })) {
      take(each, std::move(excerpt));
    }
  }
  if (!router_ || windows_ == windows) return;
  // Advance the silent tracks, or the assembler would hold the new window's segments for them.
  for (CutterEntry& each : cutters_) {
    if (auto silence = each.cutter.pass_silence()) take(each, std::move(*silence));
  }
}

void Intake::enqueue_for_speakers(windowing::Excerpt excerpt) {
  if (!windowing::may_hold_speech(excerpt.window.samples, inference::kDiarizationWindows))
    return recording_->add_voices(excerpt, {});
  windowing::level(excerpt.window.samples);
  queue_.push(std::make_unique<Ticket>(Ticket{.recording = recording_,
                                              .excerpt = std::move(excerpt),
                                              .task = Ticket::Task::diarization,
                                              .order = order_}));
}

void Intake::enqueue(windowing::Excerpt excerpt) {
  excerpt.order = excerpts_++;
  if (!excerpt.window.encoding && !windowing::may_hold_speech(excerpt.window.samples, limits_)) {
    return recording_->add(excerpt, {});
  }
  if (!excerpt.window.encoding) windowing::level(excerpt.window.samples);
  const std::size_t number = windows_++;
  const std::int64_t begin = excerpt.begin;
  const bool is_done = recording_->resume(excerpt, number);
  if (is_done || excerpt.begin != begin) queue_.notify();  // It may have set the language.
  if (is_done) return;
  queue_.push(std::make_unique<Ticket>(Ticket{
      .recording = recording_, .excerpt = std::move(excerpt), .order = order_, .number = number}));
}

}  // namespace pinna::engine

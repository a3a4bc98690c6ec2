#include "engine/intake.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "speakers/options.hpp"
#include "windowing/level.hpp"

namespace pinna::engine {

using audio::Flow;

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
  recording_->expect(seconds, scanner_ && scanner_->source().guesses_duration(), announced_tracks_);
}

Flow Intake::read_samples(const audio::Opener& open) {
  if (!scanner_) {
    const audio::Signals signals{job().failure(),
                                 [&queue = queue_, order = order_] { queue.wake(order); }};
    scanner_ = std::make_unique<SectionedScanner>(
        help_.clock.time(&StageSeconds::reading, [&] { return open(signals); }), scan_options(),
        help_);
  }
  Blocks blocks;
  const Flow flow = scanner_->read(blocks);
  const std::size_t tracks = scanner_->tracks();
  if (flow == Flow::starved && tracks == 0) return flow;
  if (announced_tracks_ < std::max<std::size_t>(tracks, 1)) {
    announce(scanner_->source().expected_duration(), tracks);
  }
  if (cutters_.empty()) add_cutters();
  if (!blocks.empty()) {
    samples_ += std::ssize(blocks.front().samples);
    cut([&](std::size_t lane) { return cutters_[lane].cutter.push(std::move(blocks[lane])); });
  }
  if (flow != Flow::ended) return flow;
  cut([&](std::size_t lane) { return cutters_[lane].cutter.finish(); });
  recording_->finish_reading(samples_, scanner_->report());
  return flow;
}

// Diarization with a segmentation model skips the VAD, because that model finds more speech.
ScanOptions Intake::scan_options() const {
  const TranscribeOptions& options = recording_->options();
  const auto lane = [&](bool detects) {
    return Lane{{}, detects ? std::optional(options.vad_threshold) : std::nullopt};
  };
  ScanOptions scan{.split_channels = options.split_channels};
  if (recording_->transcribes()) scan.transcription = lane(options.vad);
  if (const auto* speakers = recording_->speakers()) {
    scan.diarization = lane(!speakers->traits.has_segmentation);
  }
  return scan;
}

void Intake::add_cutters() {
  for (const Lane& lane : scanner_->lanes()) {
    const auto& limits = lane.is_for_speakers ? inference::kDiarizationWindows : limits_;
    cutters_.push_back({lane, {limits.longest, lane.vad_threshold}});
  }
}

Flow Intake::read_stored(const encoded::EncodedFile& file) {
  if (announced_tracks_ == 0) announce(audio::seconds(file.samples), file.tracks);
  if (stored_ < file.excerpts.size()) {
    const encoded::StoredExcerpt& next = file.excerpts[stored_++];
    enqueue(help_.clock.time(&StageSeconds::reading, [&] { return encoded::read_excerpt(next); }));
  }
  if (stored_ < file.excerpts.size()) return Flow::more;
  recording_->finish_reading(file.samples, file.report);
  return Flow::ended;
}

void Intake::cut(const std::function<std::vector<windowing::Excerpt>(std::size_t)>& step) {
  const auto take = [&](const LaneCutter& from, windowing::Excerpt excerpt) {
    excerpt.track = from.lane.track;
    from.lane.is_for_speakers ? enqueue_for_speakers(std::move(excerpt))
                              : enqueue(std::move(excerpt));
  };
  const std::size_t windows = windows_;
  for (std::size_t lane = 0; lane < cutters_.size(); ++lane) {
    for (windowing::Excerpt& excerpt :
         help_.clock.time(&StageSeconds::detecting, [&] { return step(lane); })) {
      take(cutters_[lane], std::move(excerpt));
    }
  }
  if (announced_tracks_ == 1 || windows_ == windows) return;
  // Advance the silent tracks, or the assembler would hold the new window's segments for them.
  for (LaneCutter& each : cutters_) {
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

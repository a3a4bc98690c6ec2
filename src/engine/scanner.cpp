#include "engine/scanner.hpp"

#include <algorithm>

namespace pinna::engine {

using audio::Flow;
using windowing::kBlockSamples;

namespace {

std::size_t length_of(const audio::Tracks& tracks) {
  return tracks.empty() ? 0 : tracks.front().size();
}

void drop_first(audio::Tracks& tracks, std::size_t count) {
  for (auto& track : tracks) {
    track.erase(track.begin(), track.begin() + static_cast<std::ptrdiff_t>(count));
  }
}

std::vector<Lane> lanes_of(const ScanOptions& options, std::size_t tracks) {
  std::vector<Lane> all;
  for (std::size_t track = 0; track < tracks; ++track) {
    if (options.transcription) all.push_back({track, options.transcription->vad_threshold});
    if (options.diarization) all.push_back({track, options.diarization->vad_threshold, true});
  }
  return all;
}

}  // namespace

Scanner::Scanner(std::unique_ptr<audio::Source> source, const ScanOptions& options,
                 StageClock& clock, TaskPool* helpers, Start start)
    : source_(std::move(source)),
      options_(options),
      clock_(clock),
      helpers_(helpers),
      start_(start) {}

Flow Scanner::read(std::deque<Blocks>& out) {
  const Flow flow = clock_.time(&StageSeconds::reading, [&] { return decode(); });
  clock_.time(&StageSeconds::detecting, [&] {
    if (routed_.empty()) start_lanes();
    if (router_) router_->route(decoded_, flow == Flow::ended);
    for (std::size_t track = 0; track < routed_.size(); ++track) {
      routed_[track].insert(routed_[track].end(), decoded_[track].begin(), decoded_[track].end());
      decoded_[track].clear();
    }
    while (length_of(routed_) >= (flow == Flow::ended ? 1 : kBlockSamples)) {
      push_block(std::min(length_of(routed_), kBlockSamples));
    }
    const bool lags = helpers_ != nullptr && flow == Flow::more;
    for (; waiting_ > (lags ? vad::Detector::kMaxQueuedBlocks : 0); --waiting_) {
      Blocks& blocks = out.emplace_back();
      for (windowing::TrackDetector& detector : detectors_) blocks.push_back(detector.pop());
    }
  });
  return flow;
}

// The reads are counted, so that a source that finds no audio can still be cancelled.
Flow Scanner::decode() {
  constexpr int kMostReads = 64;
  Flow flow = Flow::more;
  for (int i = 0; i < kMostReads && flow == Flow::more && length_of(decoded_) < kBlockSamples;
       ++i) {
    flow = source_->read(decoded_);
  }
  const std::size_t dropped = std::min(start_.unwanted_samples, length_of(decoded_));
  drop_first(decoded_, dropped);
  start_.unwanted_samples -= dropped;
  return flow;
}

void Scanner::start_lanes() {
  using Keeps = windowing::TrackDetector::Keeps;
  routed_.resize(tracks());
  if (tracks() > 1) router_.emplace(tracks(), options_.split_channels);
  lanes_ = lanes_of(options_, tracks());
  for (const Lane& lane : lanes_) {
    detectors_.emplace_back(lane.vad_threshold.has_value(),
                            lane.is_for_speakers ? Keeps::speech : Keeps::doubtful_sound, helpers_,
                            start_.block);
  }
}

void Scanner::push_block(std::size_t size) {
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    const float* samples = routed_[lanes_[i].track].data();
    detectors_[i].push({samples, samples + size});
  }
  drop_first(routed_, size);
  ++waiting_;
}

}  // namespace pinna::engine

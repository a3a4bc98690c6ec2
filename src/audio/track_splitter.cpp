#include "audio/track_splitter.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace pinna::audio {
namespace {

// Far above full scale, yet low enough that no model's sums overflow.
constexpr float kLoudest = 65536;

}  // namespace

void TrackSplitter::start(int channels) {
  if (choice_.only > channels) {
    fail(ErrorCode::bad_audio, name_, " has no channel ", choice_.only, ": it has ", channels);
  }
  first_channels_ = channels;
  resamplers_.resize(choice_.apart ? channels : 1);
}

void TrackSplitter::push(std::span<const float> interleaved, int rate, int channels, Tracks& out,
                         std::optional<std::size_t> centre) {
  check_layout(name_, rate, channels);
  if (first_channels_ == 0) start(channels);
  out.resize(resamplers_.size());
  if (rate != rate_) {
    flush(out);
    for (auto& resampler : resamplers_) {
      resampler = rate == kSampleRate ? nullptr : make_resampler(rate);
    }
    rate_ = rate;
  }
  separate(interleaved, channels);
  const double start = seconds_;
  seconds_ += static_cast<double>(channels_.front().size()) / rate;
  if (choice_.apart && channels > first_channels_) left_out_.add_gap(start, seconds_);
  if (choice_.apart || choice_.only > 0) {
    layout_changed_ |= channels != first_channels_;
    channels_.resize(first_channels_, std::vector<float>(channels_.front().size()));
  } else if (centre && channels > 2) {
    downmix_.around_centre(channels_, *centre, rate);
  } else {
    downmix_.into_first(channels_);
  }
  for (std::size_t track = 0; track < out.size(); ++track) {
    const std::vector<float>& samples = channels_[choice_.only > 0 ? choice_.only - 1 : track];
    if (resamplers_[track]) {
      resamplers_[track]->push(samples, out[track]);
    } else {
      out[track].insert(out[track].end(), samples.begin(), samples.end());
    }
  }
}

void TrackSplitter::flush(Tracks& out) {
  out.resize(resamplers_.size());
  for (std::size_t track = 0; track < out.size(); ++track) {
    if (resamplers_[track]) resamplers_[track]->flush(out[track]);
  }
}

void TrackSplitter::separate(std::span<const float> interleaved, int channels) {
  channels_.resize(channels);
  for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
    std::vector<float>& samples = channels_[channel];
    samples.resize(interleaved.size() / channels);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const float sample = interleaved[(i * channels) + channel];
      const bool finite = std::isfinite(sample);
      non_finite_ += finite ? 0 : 1;
      samples[i] = finite ? std::clamp(sample, -kLoudest, kLoudest) : 0;
    }
  }
}

ReadReport TrackSplitter::report() const {
  ReadReport report = left_out_;
  if (non_finite_ > 0) {
    report.warnings.push_back(
        concat(non_finite_, " NaN or infinite samples were taken as silence"));
  }
  if (layout_changed_) {
    report.warnings.push_back(
        concat("the number of channels changes from ", first_channels_,
               ": added ones were left out, and missing ones taken as silence"));
  }
  return report;
}

}  // namespace pinna::audio

#include "audio/track_splitter.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace pinna::audio {
namespace {

// The clipping level. Floats scaled like 32-bit integers fit, and no sum of squares overflows.
constexpr float kMaxAmplitude = 0x1p32F;

}  // namespace

void TrackSplitter::start(int channels) {
  if (choice_.only > channels) {
    fail(ErrorCode::bad_audio, name_, " has no channel ", choice_.only, ": it has ", channels);
  }
  first_channels_ = channels;
  resamplers_.resize(choice_.only > 0 || choice_.channels == Channels::mixed ? 1 : channels);
}

void TrackSplitter::push(std::span<const float> interleaved, int rate, int channels, Tracks& out) {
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
  seconds_ += static_cast<double>(channels_.front().size()) / rate;
  if (choice_.only == 0 && choice_.channels == Channels::mixed) {
    downmix_.into_first(channels_, rate);
  } else {
    keep_first_layout();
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

void TrackSplitter::keep_first_layout() {
  const auto first = static_cast<std::size_t>(first_channels_);
  layout_changed_ |=
      channels_.size() != first && (choice_.only > 0 || choice_.channels == Channels::labelled);
  for (std::size_t added = first; added < channels_.size() && choice_.only == 0; ++added) {
    std::vector<float>& into = channels_[added % first];
    std::ranges::transform(into, channels_[added], into.begin(), std::plus());
  }
  channels_.resize(first, std::vector<float>(channels_.front().size()));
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
    if (channels == 1) std::ranges::copy(interleaved, samples.begin());
    for (std::size_t i = 0; channels > 1 && i < samples.size(); ++i)
      samples[i] = interleaved[(i * channels) + channel];
    // This count is vectorised, and nearly always 0.
    const auto is_wild = [](float sample) { return !(std::abs(sample) <= kMaxAmplitude); };
    if (std::ranges::count_if(samples, is_wild) == 0) continue;
    for (float& sample : samples) {
      const bool finite = std::isfinite(sample);
      non_finite_ += finite ? 0 : 1;
      sample = finite ? std::clamp(sample, -kMaxAmplitude, kMaxAmplitude) : 0;
    }
  }
}

ReadReport TrackSplitter::report() const {
  ReadReport report;
  if (non_finite_ > 0) {
    report.warnings.push_back(
        concat(non_finite_, " NaN or infinite samples were taken as silence"));
  }
  if (layout_changed_) {
    report.warnings.push_back(concat("the number of channels changes from ", first_channels_,
                                     ", so words after that may be given to another channel"));
  }
  return report;
}

}  // namespace pinna::audio

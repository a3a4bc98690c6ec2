#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/cpu.hpp"

namespace pinna::vad {

/// Maps a recording's channels to the same number of tracks, so that each sound is in only one
/// track. It compares the channels' spectrograms four times a second, which detects a copy despite
/// gain, phase, reverberation or a short delay. A channel with its own sound keeps it, and a copy's
/// track is silent. The result does not depend on how the input is split into blocks.
class ChannelRouter {
 public:
  using Tracks = std::vector<std::vector<float>>;

  /// With `keeps_channels`, nothing is mixed and only faint copies (crosstalk) are silenced.
  ChannelRouter(std::size_t channels, bool keeps_channels);

  /// Replaces `samples` with the tracks' next samples, which lag by half a second until `is_last`.
  void route(Tracks& samples, bool is_last);

 private:
  struct Channel {
    std::vector<float> samples;     // Buffered input, starting at the current hop.
    std::vector<float> spectra;     // [frame][bin], around the current hop.
    std::vector<float> lag_scores;  // [other channel][lag]: decaying sum of correlations.
    std::vector<float> weights;     // Mix weight of each channel in this channel's track.
    std::size_t track = 0;          // The track that this channel's sound goes to.
    bool is_silenced = false;
  };

  // A channel's signal statistics around the current hop.
  struct Level {
    double lasting = 0;      // Like `signal`, but extended back by the longest echo delay.
    double signal = 0;       // The spectrogram's variance beyond that of steady noise.
    double reliability = 0;  // The signal's share of all the variance.
    double clarity = 0;      // The signal's share of the power. Noise and reverberation lower it.
  };

  static Level level_of(std::span<const float> spectra);
  void add_first_spectra(Channel& channel);
  void add_spectra(Channel& channel, std::size_t first_sample);
  bool is_copy(std::size_t channel, std::size_t of);
  std::vector<std::vector<std::size_t>> find_groups();
  [[nodiscard]] std::size_t track_for(std::span<const std::size_t> group) const;
  [[nodiscard]] std::vector<float> mix_weights(std::span<const std::size_t> group,
                                               std::size_t track) const;
  Tracks choose_weights();
  void mix_hop(Tracks& out);

  bool keeps_channels_;
  bool has_started_ = false;
  kernels::Cpu cpu_{kernels::chosen_isa(), 1};
  std::vector<Channel> channels_;
  std::vector<Level> levels_;
};

}  // namespace pinna::vad

#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/cpu.hpp"

namespace pinna::vad {

/// Turns a recording's channels into as many tracks, in which each sound is only once. It compares
/// the channels' spectrograms four times a second, which shows a copy through any gain, phase, room
/// or short delay. A channel with sound of its own keeps it, and the track of a copy is silent.
/// The result does not depend on the sizes in which the samples come.
class ChannelRouter {
 public:
  using Tracks = std::vector<std::vector<float>>;

  /// With `keeps_channels` nothing is mixed, and only a faint copy is silenced.
  ChannelRouter(std::size_t channels, bool keeps_channels);

  /// Each replaces the samples with the tracks' next, which lag by half a second until `is_last`.
  void route(Tracks& samples, bool is_last);

 private:
  struct Channel {
    std::vector<float> samples;   // From the hop that is due.
    std::vector<float> spectra;   // [frame][bin], around that hop.
    std::vector<float> lag_fits;  // [other channel][lag]: how well each delay has fitted of late.
    std::vector<float> weights;   // Of each channel in this one's track.
    std::size_t track = 0;        // That its sound goes to.
    bool is_silenced = false;
  };

  // Of a channel, around the hop that is due.
  struct Level {
    double lasting = 0;      // As `signal`, but as far back as the source of an echo can lie.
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

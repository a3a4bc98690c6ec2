#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "audio/read_report.hpp"
#include "pinna/audio.hpp"

namespace pinna::audio {

inline constexpr int kSampleRate = 16000;
inline constexpr int kMinRate = 1000;
inline constexpr int kMaxRate = 768000;
inline constexpr int kMaxChannels = 64;

constexpr double seconds(std::int64_t samples) {
  return static_cast<double>(samples) / kSampleRate;
}

/// Mono streams of equal length.
using Tracks = std::vector<std::vector<float>>;

/// What becomes of a recording's channels.
enum class Channels {
  mixed,     ///< One track.
  apart,     ///< A track for each.
  labelled,  ///< Likewise, and the user is told which is which.
};

/// The tracks to make of a recording. By default there is one: the mix of the channels of its
/// default sound track.
struct Choice {
  int only = 0;  ///< A channel, counted from 1, which is then the one track.
  Channels channels = Channels::mixed;
  int sound_track = 0;  ///< Counted from 1.
  /// Without a number, a sound track whose label this takes goes before the default one.
  std::function<bool(std::string_view label)> wants_language = {};
};

/// What a read came to.
enum class Flow {
  more,     ///< Read again.
  starved,  ///< There is nothing yet. The source calls `Signals::wake` once there may be.
  ended,
};

/// A recording as tracks of finite samples at `kSampleRate`.
class Source {
 public:
  virtual ~Source() = default;

  /// Appends the next samples, which may be none, to each track. It never waits for a writer.
  virtual Flow read(Tracks& out) = 0;

  /// Before the first read: moves to this time or an earlier one, and says which. Where it says
  /// nothing, the source has lost its place and is of no more use.
  virtual std::optional<double> skip_towards(double /*seconds*/) { return 0; }

  /// In seconds, where the input states it. A source that can starve knows it once it has not.
  [[nodiscard]] virtual std::optional<double> expected_duration() const = 0;
  /// Whether that is only a guess from the bit rate, which can be many times too long.
  [[nodiscard]] virtual bool guesses_duration() const { return false; }

  /// Of what has been read so far.
  [[nodiscard]] virtual ReadReport report() const = 0;
};

/// Between a source and its reader.
struct Signals {
  std::stop_token abandoned = {};      ///< Lets a long read give up.
  std::function<void()> wake = [] {};  ///< For any thread, until the source is destroyed.
};

/// Opens a recording, once, when its turn comes. It never waits for a writer either.
using Opener = std::function<std::unique_ptr<Source>(const Signals&)>;

Opener opener(Audio audio, const Choice& choice = {});

/// Refuses the choice of a sound track that a recording with so many lacks.
void check_sound_track(const std::string& name, const Choice& choice, std::size_t count);

/// Refuses a rate or channel count past the limits above.
void check_layout(const std::string& name, int rate, int channels);

}  // namespace pinna::audio

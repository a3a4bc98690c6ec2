// The interface through which the engine reads audio from files, pipes and memory.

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

/// How a recording's channels map to tracks.
enum class Channels {
  mixed,     ///< Downmixed to one track.
  apart,     ///< One track for each channel.
  labelled,  ///< One track for each channel, and the transcript labels the channels.
};

/// Which tracks to make from a recording. The default is one track: the downmix of its default
/// audio stream.
struct Choice {
  int only = 0;  ///< The only channel to read, counted from 1; 0 for all.
  Channels channels = Channels::mixed;
  int sound_track = 0;  ///< The audio stream, counted from 1; 0 chooses automatically.
  /// If `sound_track` is 0, a stream whose language tag this accepts is preferred to the default.
  std::function<bool(std::string_view label)> wants_language = {};
  bool is_pcm = false;  ///< If known, the samples are not searched for disguised compressed frames.
};

/// The outcome of `Source::read`.
enum class Flow {
  more,     ///< Read again.
  starved,  ///< No data yet. The source calls `Signals::wake` when there may be some.
  ended,
};

class Source;

/// Opens the same recording again, independently. Any thread may call it.
using Reopener = std::function<std::unique_ptr<Source>()>;

/// A recording as tracks of finite samples at `kSampleRate`.
class Source {
 public:
  virtual ~Source() = default;

  /// Appends the next samples, possibly none, to each track. Never blocks on a writer.
  virtual Flow read(Tracks& out) = 0;

  /// Seeks to this time or earlier, and returns the time reached. Call it before the first read.
  /// After nullopt, the position is unknown and the source must be discarded. A resampler
  /// restarts only on a whole second, where it has the same phase as without the seek.
  virtual std::optional<double> skip_towards(double /*seconds*/) { return 0; }

  /// Unset unless the recording can be read twice, and `skip_towards` seeks.
  [[nodiscard]] virtual Reopener reopener() const { return {}; }

  /// In seconds, if the input states it. A source that can starve knows it only after a read that
  /// did not starve.
  [[nodiscard]] virtual std::optional<double> expected_duration() const = 0;
  /// Whether the duration is only an estimate from the bit rate, which can be many times too long.
  [[nodiscard]] virtual bool guesses_duration() const { return false; }

  /// The warnings and gaps so far.
  [[nodiscard]] virtual ReadReport report() const = 0;
};

/// Cancellation and wake-up between a source and its reader.
struct Signals {
  std::stop_token abandoned = {};      ///< Cancels a long read.
  std::function<void()> wake = [] {};  ///< Callable from any thread while the source exists.
};

/// Opens a recording. It is called once, when reading starts, and never blocks on a writer.
using Opener = std::function<std::unique_ptr<Source>(const Signals&)>;

Opener opener(Audio audio, const Choice& choice = {});

/// Throws `bad_audio` if the chosen audio stream is not among the recording's `count` streams.
void check_sound_track(const std::string& name, const Choice& choice, std::size_t count);

/// Throws `bad_audio` if the rate or channel count is outside the limits above.
void check_layout(const std::string& name, int rate, int channels);

}  // namespace pinna::audio

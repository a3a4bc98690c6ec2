// Live transcription: words are reported while they are spoken.

#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/export.hpp"
#include "pinna/options.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

namespace live {
class Stream;
}

/// The encoding of raw samples. The names are FFmpeg's.
enum class SampleFormat { s16le, s24le, s32le, f32le, u8, mulaw, alaw };
inline constexpr int kSampleFormats = 7;

PINNA_API std::string_view to_string(SampleFormat format) noexcept;
/// Returns the size of one sample, in bytes.
PINNA_API std::size_t bytes_of(SampleFormat format);

/// The layout of the audio that is pushed into a live stream. Channels are interleaved.
struct SampleLayout {
  int rate = 16000;
  int channels = 1;
  SampleFormat format = SampleFormat::s16le;  ///< Used only by `push_bytes`.

  friend bool operator==(const SampleLayout&, const SampleLayout&) = default;
};

struct LiveOptions {
  double pause = 0.8;  ///< The seconds of silence that end an utterance, from 0.1 to 10.
  /// The seconds of speech between two runs of the model, up to 10. 0 means 0.5, or 1.15 for
  /// Whisper. Longer steps cost less compute but add latency.
  double step = 0;
  /// Whether samples arrive in real time. If so, a stream that falls behind takes longer steps. If
  /// not, the steps and events are the same however fast the samples arrive.
  bool real_time = false;
};

struct LiveEvent {
  enum class Type {
    speech,   ///< An utterance has begun, at `segment.start`.
    words,    ///< The utterance has new final words, or its pending text has changed.
    segment,  ///< The utterance has ended. `segment` repeats its words, or one speaker's.
    flushed,  ///< All events for the audio before a `flush` or `discard` have been sent.
    warning,  ///< `text` is a warning, such as that the stream has fallen behind.
    gap,      ///< The text has a `gap`. An unreadable one makes the text incomplete.
  };

  /// Why a segment has ended.
  enum class Ending {
    pause,
    length,   ///< The speech goes on, and the next segment starts at once.
    flush,    ///< By `flush`, or at the end of the input.
    discard,  ///< By `discard`.
    speaker,  ///< With `speakers`: the utterance's next segment, by another speaker, follows.
  };

  Type type = Type::words;
  double heard = 0;              ///< The seconds of audio consumed before this event.
  std::vector<Word> words = {};  ///< Newly final words, which are never revised.
  /// The text that `words` append to the utterance, with any leading space; or the warning.
  std::string text = {};
  std::string pending = {};  ///< Provisional text after the final words, which may change.
  Segment segment = {};      ///< Only the times, text, words, language and speaker are set.
  Gap gap = {};
  Ending ending = Ending::pause;  ///< Set with `segment`.

  friend bool operator==(const LiveEvent&, const LiveEvent&) = default;
};

/// A stream that is transcribed as its audio arrives, from `Transcriber::live`. Its members may be
/// called from any thread. Destroying it drops any audio that has not been transcribed. A stream
/// that has had no audio for a second holds no thread.
class PINNA_API LiveStream {
 public:
  ~LiveStream();
  LiveStream(LiveStream&& other) noexcept;
  LiveStream& operator=(LiveStream&& other) noexcept;
  LiveStream(const LiveStream&) = delete;
  LiveStream& operator=(const LiveStream&) = delete;

  /// Both copy any amount of audio, which may end within a frame or a sample, and block while 30 s
  /// are buffered. They return false if the stream has failed; `next_event` then throws the error.
  /// They throw `invalid_argument` after `close`, or for a stream from `live_from`.
  bool push(std::span<const float> samples);
  bool push_bytes(std::string_view bytes);
  /// Waits at most `timeout`, and returns whether a push would return without blocking.
  [[nodiscard]] bool wait_for_room(std::chrono::milliseconds timeout) const;

  /// Ends the current utterance after the audio pushed so far, as a pause would.
  void flush();
  /// Like `flush`, but drops the utterance's pending words, and any incomplete frame or sample.
  void discard();
  /// Replaces the options for the audio that is pushed from now on, without ending the utterance.
  /// Throws what `Transcriber::live` would, and also if `channel` or `audio_track` differs.
  void update(TranscribeOptions options, const LiveOptions& live = {});
  /// Ends the input. The last utterance is still transcribed.
  void close();

  /// Blocks until the next event. After the last one, returns nullopt or throws the `Error` that
  /// ended the stream. Events are queued until they are read.
  [[nodiscard]] std::optional<LiveEvent> next_event();
  /// Waits at most `timeout`, and returns whether `next_event` would return without blocking.
  [[nodiscard]] bool wait_for_event(std::chrono::milliseconds timeout) const;

  /// For an event loop: calls `wake` now, and whenever `wait_for_event` or `wait_for_room` may have
  /// become true. It runs on any thread, and must not block, throw or use the stream.
  void on_ready(std::function<void()> wake);

 private:
  friend class Transcriber;
  explicit LiveStream(std::unique_ptr<live::Stream> stream);

  std::unique_ptr<live::Stream> stream_;
};

}  // namespace pinna

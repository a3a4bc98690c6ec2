#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/export.hpp"
#include "pinna/transcript.hpp"

namespace pinna {

namespace live {
class Stream;
}

/// How bare samples are written as bytes. The names are FFmpeg's.
enum class SampleFormat { s16le, s24le, s32le, f32le, u8, mulaw, alaw };
inline constexpr int kSampleFormats = 7;

PINNA_API std::string_view to_string(SampleFormat format) noexcept;
/// Of one sample.
PINNA_API std::size_t bytes_of(SampleFormat format);

/// What is pushed into a live stream, with the channels interleaved.
struct SampleLayout {
  int rate = 16000;
  int channels = 1;
  SampleFormat format = SampleFormat::s16le;  ///< For `push_bytes`.

  friend bool operator==(const SampleLayout&, const SampleLayout&) = default;
};

struct LiveOptions {
  double pause = 0.8;  ///< The seconds of silence that end an utterance, from 0.1 to 10.
  /// The seconds of speech between two runs of the model, up to 10. With 0 it is 0.5, or 1.15 for
  /// Whisper. Longer steps cost less, and delay the words.
  double step = 0;
  /// The samples come at the pace of speech, so a stream that falls behind takes longer steps.
  /// Otherwise the steps, and so the events, are the same however fast they come.
  bool real_time = false;
};

struct LiveEvent {
  enum class Type {
    speech,   ///< An utterance has begun, at `segment.start`.
    words,    ///< It has more final words, or other pending ones.
    segment,  ///< It has ended. The segment repeats its words, if it had any.
    flushed,  ///< All that came before a `flush` or a `discard` has had its events.
    warning,  ///< Such as that the stream has fallen behind.
    gap,      ///< The stream's text has a `gap`. If that is unreadable, the text is incomplete.
  };

  Type type = Type::words;
  double heard = 0;              ///< The seconds of audio that had been taken in.
  std::vector<Word> words = {};  ///< New, and never taken back.
  /// What those words add to the utterance's text, with any space before them; or the warning.
  std::string text = {};
  std::string pending = {};  ///< What follows them, and may still change.
  Segment segment = {};      ///< It has only times, text, words and the language.
  Gap gap = {};

  friend bool operator==(const LiveEvent&, const LiveEvent&) = default;
};

/// Speech that is transcribed while it goes on, from `Transcriber::live`. Its members may be called
/// from any thread. Destroying it drops what has not been transcribed.
class PINNA_API LiveStream {
 public:
  ~LiveStream();
  LiveStream(LiveStream&& other) noexcept;
  LiveStream& operator=(LiveStream&& other) noexcept;
  LiveStream(const LiveStream&) = delete;
  LiveStream& operator=(const LiveStream&) = delete;

  /// Both copy any amount, which may end within a frame or a sample, and block while 30 s are
  /// waiting. False if the stream has failed, which `next_event` explains. They throw
  /// `invalid_argument` once it is closed, or if it reads its own input.
  bool push(std::span<const float> samples);
  bool push_bytes(std::string_view bytes);
  /// Waits at most `timeout`, and says whether a push would return at once.
  [[nodiscard]] bool wait_for_room(std::chrono::milliseconds timeout) const;

  /// Ends the utterance after what has been pushed, as a pause would.
  void flush();
  /// The same, but its pending words are dropped.
  void discard();
  /// Ends the stream, whose last utterance is still finished.
  void close();

  /// Waits for the next event. After the last it gives nothing, or throws the `Error` that ended
  /// the stream. Events are kept until they are read.
  [[nodiscard]] std::optional<LiveEvent> next_event();
  /// Waits at most `timeout`, and says whether `next_event` would return at once.
  [[nodiscard]] bool wait_for_event(std::chrono::milliseconds timeout) const;

 private:
  friend class Transcriber;
  explicit LiveStream(std::unique_ptr<live::Stream> stream);

  std::unique_ptr<live::Stream> stream_;
};

}  // namespace pinna

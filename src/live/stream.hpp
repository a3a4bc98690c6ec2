#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <variant>

#include "audio/downmix.hpp"
#include "audio/pcm.hpp"
#include "audio/track_splitter.hpp"
#include "base/process.hpp"
#include "live/captioner.hpp"
#include "live/diarizer.hpp"
#include "pinna/error.hpp"

namespace pinna::live {

/// Runs a captioner between a backlog of samples and a queue of events. Its thread starts when
/// there is work, and ends when there has been none for a second. `LiveStream` documents the
/// contracts.
class Stream {
 public:
  enum class Mark { flush, discard };

  /// What follows from the options.
  struct Settings {
    Pace pace;
    bool is_real_time = false;
    /// Makes the transcribing function, which must throw soon after a stop is requested.
    std::function<TranscribeFunction(std::stop_token)> make_transcribe;
    std::vector<std::string> warnings;
    std::shared_ptr<const speakers::DiarizationOptions> speakers = {};
    /// Like `make_transcribe`. It is needed only with `speakers`.
    std::function<FindVoices(std::stop_token)> make_find_voices = {};
  };
  /// Throws `invalid_argument` for options that the stream cannot take.
  using Planner = std::function<Settings(TranscribeOptions, const LiveOptions&)>;

  struct Setup {
    std::variant<SampleLayout, audio::Opener> input;
    audio::Choice choice;
    Settings settings;
    Planner plan;
  };

  explicit Stream(Setup setup);
  ~Stream() { stop_.request_stop(); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  bool push(std::span<const float> samples);
  bool push_bytes(std::string_view bytes);
  bool wait_for_room(std::chrono::milliseconds timeout);
  void mark(Mark mark);
  void update(TranscribeOptions options, const LiveOptions& live);
  void close();
  std::optional<LiveEvent> next_event();
  bool wait_for_event(std::chrono::milliseconds timeout);
  void on_ready(std::function<void()> wake);

  const OwningProcess process;

 private:
  using Command = std::variant<Mark, Settings>;

  // The next block of the backlog, the seconds queued behind it, and any command that follows it.
  struct Piece {
    std::vector<float> samples = {};
    double waiting = 0;
    std::optional<Command> command = {};
    bool is_last = false;
  };

  void work();
  audio::ReadReport read_source();
  std::optional<audio::ReadReport> read_backlog();
  std::optional<Piece> take_piece();
  void pass_on(audio::Tracks& tracks, double waiting = 0);
  void apply_settings();
  void carry_out(Command command);
  void emit(LiveEvent event);

  // These need `mutex_`.
  void enqueue(Command command);
  void start_working();
  void end(std::optional<Error> error);
  void check_takes_samples() const;
  [[nodiscard]] double waiting_seconds() const;
  [[nodiscard]] bool has_room() const;

  Setup setup_;
  SampleLayout layout_;
  std::stop_source stop_;
  audio::TrackSplitter splitter_;  // Only the stream's thread uses this and the next three.
  audio::Downmix downmix_;
  Diarizer diarizer_;
  Captioner captioner_;
  std::mutex decoding_;
  audio::PcmDecoder decoder_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::function<void()> wake_ = [] {};
  std::deque<float> backlog_;
  std::size_t taken_ = 0;
  std::deque<std::pair<std::size_t, Command>> commands_;  // Each with its position in samples.
  bool is_working_ = false;
  bool is_woken_ = false;
  bool is_closed_ = false;
  bool has_ended_ = false;
  std::deque<LiveEvent> events_;
  std::optional<Error> error_;
  std::jthread thread_;  // Declared last, so that it is joined before the rest is destroyed.
};

}  // namespace pinna::live

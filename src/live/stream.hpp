#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <variant>

#include "audio/pcm.hpp"
#include "base/process.hpp"
#include "live/captioner.hpp"
#include "pinna/error.hpp"

namespace pinna::live {

/// Runs a captioner on its own thread, between a backlog of samples and a queue of events.
/// `LiveStream` documents the members' contracts.
class Stream {
 public:
  enum class Mark { flush, discard };

  struct Setup {
    std::variant<SampleLayout, audio::Opener> input;
    audio::Choice choice;
    Pace pace;
    bool is_real_time = false;
    /// Makes the transcribing function, which must throw soon after a stop is requested.
    std::function<TranscribeFunction(std::stop_token)> make_transcribe;
    std::vector<std::string> warnings;
  };

  explicit Stream(Setup setup);

  bool push(std::span<const float> samples);
  bool push_bytes(std::string_view bytes);
  bool wait_for_room(std::chrono::milliseconds timeout);
  void mark(Mark mark);
  void close();
  std::optional<LiveEvent> next_event();
  bool wait_for_event(std::chrono::milliseconds timeout);

  const OwningProcess process;

 private:
  // The next block of the backlog, the seconds queued behind it, and any mark that follows it.
  struct Piece {
    std::vector<float> samples = {};
    double waiting = 0;
    std::optional<Mark> mark = {};
    bool is_last = false;
  };

  void work(const std::stop_token& stop);
  audio::ReadReport read_source(Captioner& captioner, const std::stop_token& stop);
  audio::ReadReport read_backlog(Captioner& captioner, const std::stop_token& stop);
  Piece take_piece(const std::stop_token& stop);
  void emit(LiveEvent event);
  void check_takes_samples() const;
  [[nodiscard]] double waiting_seconds() const;
  [[nodiscard]] bool has_room() const;

  Setup setup_;
  SampleLayout layout_;
  std::mutex decoding_;
  audio::PcmDecoder decoder_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<float> backlog_;
  std::size_t taken_ = 0;
  std::deque<std::pair<std::size_t, Mark>> marks_;  // Each with its position in samples.
  bool is_woken_ = false;
  bool is_closed_ = false;
  bool has_ended_ = false;
  std::deque<LiveEvent> events_;
  std::optional<Error> error_;
  std::jthread thread_;  // Declared last, so that it is joined before the rest is destroyed.
};

}  // namespace pinna::live

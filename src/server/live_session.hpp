#pragma once

#include <deque>
#include <limits>

#include "server/json.hpp"
#include "server/service.hpp"

namespace server {

/// One client's live speech, in any protocol, under the server's limits. It counts as one request.
/// It never blocks: work ends with a continuation, which a later `advance` calls. Its members throw
/// an `HttpError` or a `pinna::Error`.
class LiveSession {
 public:
  using OnEvent = std::function<void(const pinna::LiveEvent&)>;
  using Continuation = std::function<void()>;

  LiveSession(Service& service, Wake wake, OnEvent on_event);

  /// Applies to the audio that is pushed from now on. Only a new model or layout ends the
  /// utterance.
  void configure(ServedModel& model, const pinna::SampleLayout& layout,
                 const pinna::TranscribeOptions& options, double pause);
  /// Until this is false, no other member than `advance` and `finish` may start more work.
  [[nodiscard]] bool is_busy() const;
  /// The first audio takes the model, and waits here until that is loaded.
  void push(std::string_view bytes);

  /// Each calls `then` once every pushed sample has been transcribed, or dropped by `discard`.
  void flush(Continuation then);
  void discard(Continuation then);
  /// Also ends the input.
  void finish(Continuation then);

  /// Passes on the stream's events, and returns when it is next due.
  Time advance(Time now);

  /// Until the next `push`, stops counting as an active request, and lets the model leave.
  void release_permit() {
    lease_.reset();
    permit_.reset();
  }
  [[nodiscard]] bool is_active() const { return permit_ != nullptr; }
  void set_status(int status) { counted_.status = status; }

  /// Records that audio which the client meant to come next is lost.
  void note_loss() {
    const pinna::Gap gap{seconds(), seconds()};
    if (gaps_.empty() || gaps_.back() != gap) gaps_.push_back(gap);
  }
  /// `completeness_json` since the last call. Gaps that start after `until` wait for the next.
  Json take_completeness(double until = std::numeric_limits<double>::max());
  [[nodiscard]] bool has_gaps() const { return !gaps_.empty(); }

  /// The duration of all the audio that was pushed.
  [[nodiscard]] double seconds() const { return counted_.audio_seconds; }
  /// The session's time at which the current stream's own times start.
  [[nodiscard]] double origin() const { return origin_; }

 private:
  pinna::LiveStream& stream();
  void push_held_audio();
  void pass_on(const pinna::LiveEvent& event);

  Service& service_;
  Wake wake_;
  OnEvent on_event_;
  Admission::Permit permit_;
  CountedRequest counted_;
  const ServedModel* model_ = nullptr;
  std::unique_ptr<ModelPool::Lease> lease_;
  std::optional<std::string> held_audio_;
  pinna::SampleLayout layout_;
  std::optional<pinna::LiveStream> stream_;
  std::optional<pinna::LiveStream> next_stream_;  // Waits until `stream_` has ended.
  std::deque<Continuation> after_flushes_;
  Continuation after_end_;
  std::optional<Time> stalled_since_;
  double origin_ = 0;
  std::vector<pinna::Gap> gaps_;
  std::vector<std::string> warnings_;
};

/// Returns what `addition` appends to `text`, with a space first where the script needs one.
std::string continuation_of(const std::string& text, const std::string& addition);

}  // namespace server

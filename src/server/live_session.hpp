#pragma once

#include <limits>

#include "server/admission.hpp"
#include "server/metrics.hpp"
#include "server/openai_json.hpp"
#include "server/server.hpp"

namespace server {

/// What all live connections share.
struct LiveService {
  pinna::Transcriber& transcriber;
  const Options& options;
  const pinna::TranscribeOptions& defaults;
  const std::string& model_name;
  const std::atomic<bool>& draining;
  Metrics& metrics;
  std::function<Admission::Place()> enter;
  const Say& say;
};

/// One client's live speech, in any protocol, under the server's limits. It counts as one request.
/// Its members throw a `Refusal` or a `pinna::Error`, and pass events on as they come.
class LiveSession {
 public:
  using OnEvent = std::function<void(const pinna::LiveEvent&)>;

  LiveSession(const LiveService& service, OnEvent on_event)
      : service_(service), place_(service.enter()), on_event_(std::move(on_event)) {}
  ~LiveSession();
  LiveSession(const LiveSession&) = delete;
  LiveSession& operator=(const LiveSession&) = delete;

  /// Finishes the stream before it, unless the options are refused. Its times start at 0.
  void start(const pinna::SampleLayout& layout, const pinna::TranscribeOptions& options,
             double pause);
  void push(std::string_view bytes);
  /// Both return once all that was pushed has had its events.
  void flush();
  void discard();
  void finish();
  void pass_on_events();

  /// Some audio that the client meant to come next is lost.
  void note_loss() { gaps_.push_back({seconds_, seconds_}); }
  /// `wholeness_json` since the last call. Gaps that start after `until` wait for the next.
  Json take_wholeness(double until = std::numeric_limits<double>::max());
  [[nodiscard]] bool has_gaps() const { return !gaps_.empty(); }

  /// Of all that was pushed.
  [[nodiscard]] double seconds() const { return seconds_; }
  /// The seconds of the streams before this one.
  [[nodiscard]] double earlier_seconds() const { return earlier_seconds_; }

  int status = 200;

 private:
  void pass_on_until_flushed();
  void pass_on(const pinna::LiveEvent& event);

  const LiveService& service_;
  Admission::Place place_;
  OnEvent on_event_;
  std::optional<pinna::LiveStream> stream_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double bytes_a_second_ = 1;
  double earlier_seconds_ = 0;
  double seconds_ = 0;
  std::vector<pinna::Gap> gaps_;
  std::vector<std::string> warnings_;
};

}  // namespace server

#pragma once

#include "server/admission.hpp"
#include "server/metrics.hpp"
#include "server/upload.hpp"

namespace server {

/// One audio request, from its admission to its answer. Destroying it frees its work, and counts
/// it. Its members throw a `Refusal`.
class Exchange {
 public:
  using HasLeft = std::function<bool()>;
  using Write = std::function<bool(std::string_view)>;

  Exchange(Metrics& metrics, HasLeft has_left)
      : metrics_(metrics), has_left_(std::move(has_left)) {}
  ~Exchange();
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  /// Returns once the file has proved to be audio, so that a fault in it still gets its status.
  void start(pinna::Transcriber& transcriber, const Upload& upload, double max_seconds);
  pinna::Transcript wait();
  /// Sends server-sent events, the last of which may be an error. It throws nothing.
  void stream(const Write& write);

  Admission::Place place;
  Wishes wishes;
  int status = 499;

 private:
  void learn_speakers(pinna::Transcriber& transcriber, pinna::TranscribeOptions& options) const;
  bool step();
  void send_segments(const Write& write);

  Metrics& metrics_;
  HasLeft has_left_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double max_seconds_ = 0;
  double audio_seconds_ = 0;
  std::optional<pinna::Segment> last_sent_;
  std::size_t sent_ = 0;

  std::mutex mutex_;
  std::optional<double> known_seconds_;  // At least this long, once the file is open.
  std::unique_ptr<pinna::Job> job_;  // Last, so that its callbacks have ended before the rest goes.
};

}  // namespace server

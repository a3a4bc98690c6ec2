#pragma once

#include <chrono>
#include <exception>
#include <memory>
#include <span>

#include "pinna/export.hpp"

namespace pinna {

namespace audio {
class SampleFeed;
}

/// Audio that the caller pushes as it arrives, for `Transcriber::submit_stream`. The transcript is
/// the same as for one `Samples`, whatever the sizes of the pushes. A stream that is waiting for
/// samples occupies no thread and delays no other job. Its members may be called from any thread.
class PINNA_API SampleStream {
 public:
  /// Throws `bad_audio` if the rate or channel count is outside the limits that apply to files.
  explicit SampleStream(int rate = 16000, int channels = 1);
  /// Closes the stream, as assigning to it does. During stack unwinding, calls `cut_short` instead.
  ~SampleStream();
  SampleStream(SampleStream&& other) noexcept = default;
  SampleStream& operator=(SampleStream&& other) noexcept;
  SampleStream(const SampleStream&) = delete;
  SampleStream& operator=(const SampleStream&) = delete;

  /// Copies interleaved samples, which need not be whole frames. Once the stream is submitted,
  /// blocks while 30 s are buffered. Returns false if the job has ended; `Job::get` tells why.
  /// Throws `invalid_argument` after `close`.
  bool push(std::span<const float> samples);

  /// Waits at most `timeout`, and returns whether `push` would return without blocking.
  [[nodiscard]] bool wait_for_room(std::chrono::milliseconds timeout) const;

  /// Ends the recording, so that its job can finish.
  void close();
  /// Like `close`, for a source that has failed: the transcript is marked incomplete, unless the
  /// stream was already closed.
  void cut_short();

 private:
  friend class Transcriber;
  std::shared_ptr<audio::SampleFeed> feed_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace pinna

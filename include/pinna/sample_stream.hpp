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

/// Audio that the caller pushes in as it arrives, for `Transcriber::submit_stream`. The transcript
/// is that of the same `Samples`, whatever the sizes of the pushes. A stream that waits for samples
/// holds no thread and delays no other job. Its members may be called from any thread.
class PINNA_API SampleStream {
 public:
  /// Throws `bad_audio` for a rate or a count of channels that no file may have either.
  explicit SampleStream(int rate = 16000, int channels = 1);
  /// Closes it, as does an assignment. While an exception passes, it calls `cut_short`.
  ~SampleStream();
  SampleStream(SampleStream&& other) noexcept = default;
  SampleStream& operator=(SampleStream&& other) noexcept;
  SampleStream(const SampleStream&) = delete;
  SampleStream& operator=(const SampleStream&) = delete;

  /// Copies interleaved samples, which need not be whole frames. Once the stream is submitted, it
  /// blocks while 30 s are waiting to be read. False if the job has ended, which `Job::get`
  /// explains. Throws `invalid_argument` after `close`.
  bool push(std::span<const float> samples);

  /// Waits at most `timeout`, and says whether `push` would return at once.
  [[nodiscard]] bool wait_for_room(std::chrono::milliseconds timeout) const;

  /// Ends the recording, so that its job can finish.
  void close();
  /// The same, where its source has failed. Unless it was closed, the transcript is incomplete.
  void cut_short();

 private:
  friend class Transcriber;
  std::shared_ptr<audio::SampleFeed> feed_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace pinna

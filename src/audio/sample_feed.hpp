#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <span>

#include "audio/source.hpp"

namespace pinna::audio {

/// A buffer of pushed samples that no reader has taken yet. Thread-safe. See `SampleStream` for the
/// contracts.
class SampleFeed : public std::enable_shared_from_this<SampleFeed> {
 public:
  static constexpr std::size_t kBacklogSeconds = 30;

  SampleFeed(int rate, int channels);

  bool push(std::span<const float> samples);
  bool wait_for_room(std::chrono::milliseconds timeout);
  void close(bool is_cut_short = false);

  /// May be called only once. `push` returns false once the opener and its source are destroyed.
  Opener opener(const Choice& choice);

 private:
  class Lease;
  class FeedSource;
  enum class Reader { awaited, present, gone };

  [[nodiscard]] bool has_room() const;
  [[nodiscard]] std::size_t block_size() const;
  void wake_if_starved();
  Flow take_block(std::vector<float>& block, const std::function<void()>& wake);

  int rate_;
  int channels_;
  std::mutex mutex_;
  std::condition_variable not_full_;
  std::deque<float> backlog_;
  std::function<void()> wake_;  // Set while the source is starved.
  Reader reader_ = Reader::awaited;
  bool is_closed_ = false;
  bool is_cut_short_ = false;
};

}  // namespace pinna::audio

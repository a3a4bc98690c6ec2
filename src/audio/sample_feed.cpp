#include "audio/sample_feed.hpp"

#include <algorithm>
#include <utility>

#include "audio/track_splitter.hpp"
#include "base/error.hpp"
#include "base/waiting.hpp"

namespace pinna::audio {
namespace {

constexpr const char* kStreamName = "the stream";

}  // namespace

// Holds the feed's reading end. A job releases it when it ends, even if reading never started.
class SampleFeed::Lease {
 public:
  explicit Lease(std::shared_ptr<SampleFeed> leased) : feed(std::move(leased)) {}
  ~Lease() {
    const std::scoped_lock lock(feed->mutex_);
    feed->reader_ = Reader::gone;
    feed->wake_ = nullptr;
    feed->backlog_.clear();
    feed->not_full_.notify_all();
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  std::shared_ptr<SampleFeed> feed;
};

class SampleFeed::FeedSource final : public Source {
 public:
  FeedSource(std::shared_ptr<Lease> lease, const Choice& choice, std::function<void()> wake)
      : lease_(std::move(lease)), wake_(std::move(wake)), splitter_(kStreamName, choice) {
    check_sound_track(kStreamName, choice, 1);
  }

  Flow read(Tracks& out) override {
    SampleFeed& feed = *lease_->feed;
    const Flow flow = feed.take_block(block_, wake_);
    const std::size_t rest = block_.size() % feed.channels_;
    ends_within_frame_ |= rest > 0;
    block_.resize(block_.size() - rest);
    if (!block_.empty()) splitter_.push(block_, feed.rate_, feed.channels_, out);
    if (flow == Flow::ended) splitter_.flush(out);
    return flow;
  }

  [[nodiscard]] std::optional<double> expected_duration() const override { return std::nullopt; }

  [[nodiscard]] ReadReport report() const override {
    ReadReport report = splitter_.report();
    if (ends_within_frame_) {
      report.warnings.emplace_back("the last samples lack some of their channels");
    }
    const std::scoped_lock lock(lease_->feed->mutex_);
    if (lease_->feed->is_cut_short_) {
      report.add_gap(splitter_.seconds_in(), splitter_.seconds_in());
      report.warnings.push_back("the stream is cut short at " + in_seconds(splitter_.seconds_in()));
    }
    return report;
  }

 private:
  std::shared_ptr<Lease> lease_;
  std::function<void()> wake_;
  TrackSplitter splitter_;
  std::vector<float> block_;
  bool ends_within_frame_ = false;
};

SampleFeed::SampleFeed(int rate, int channels) : rate_(rate), channels_(channels) {
  check_layout(kStreamName, rate, channels);
}

std::size_t SampleFeed::block_size() const {
  return kBlockFrames * channels_;
}

// Until a job is submitted, nothing drains the backlog, so a push must not block.
bool SampleFeed::has_room() const {
  return reader_ != Reader::present || is_closed_ ||
         backlog_.size() < kBacklogSeconds * rate_ * channels_;
}

void SampleFeed::wake_if_starved() {
  if (wake_) std::exchange(wake_, nullptr)();
}

bool SampleFeed::push(std::span<const float> samples) {
  std::unique_lock lock(mutex_);
  not_full_.wait(lock, [this] { return has_room(); });
  if (is_closed_) fail(ErrorCode::invalid_argument, "the stream is closed");
  if (reader_ == Reader::gone) return false;
  backlog_.insert(backlog_.end(), samples.begin(), samples.end());
  if (backlog_.size() >= block_size()) wake_if_starved();
  return true;
}

bool SampleFeed::wait_for_room(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return not_full_.wait_until(lock, deadline_after(timeout), [this] { return has_room(); });
}

void SampleFeed::close(bool is_cut_short) {
  const std::scoped_lock lock(mutex_);
  is_cut_short_ |= is_cut_short && !is_closed_;
  is_closed_ = true;
  not_full_.notify_all();
  wake_if_starved();
}

// Whole blocks only, so that the result does not depend on the sizes of the pushes.
Flow SampleFeed::take_block(std::vector<float>& block, const std::function<void()>& wake) {
  const std::scoped_lock lock(mutex_);
  block.clear();
  if (backlog_.size() < block_size() && !is_closed_) {
    wake_ = wake;
    return Flow::starved;
  }
  const auto end =
      backlog_.begin() + static_cast<std::ptrdiff_t>(std::min(block_size(), backlog_.size()));
  block.assign(backlog_.begin(), end);
  backlog_.erase(backlog_.begin(), end);
  if (has_room()) not_full_.notify_all();
  return block.empty() ? Flow::ended : Flow::more;
}

Opener SampleFeed::opener(const Choice& choice) {
  {
    const std::scoped_lock lock(mutex_);
    if (reader_ != Reader::awaited) {
      fail(ErrorCode::invalid_argument, "a stream can be submitted only once");
    }
    reader_ = Reader::present;
  }
  return [lease = std::make_shared<Lease>(shared_from_this()),
          choice](const Signals& signals) mutable {
    return std::make_unique<FeedSource>(std::move(lease), choice, signals.wake);
  };
}

}  // namespace pinna::audio

#include "pinna/sample_stream.hpp"

#include "audio/sample_feed.hpp"
#include "base/error.hpp"

namespace pinna {

SampleStream::SampleStream(int rate, int channels)
    : feed_(std::make_shared<audio::SampleFeed>(rate, channels)) {}

SampleStream::~SampleStream() {
  std::uncaught_exceptions() > exceptions_ ? cut_short() : close();
}

SampleStream& SampleStream::operator=(SampleStream&& other) noexcept {
  SampleStream replaced(std::move(other));
  feed_.swap(replaced.feed_);
  return *this;
}

bool SampleStream::push(std::span<const float> samples) {
  return with_errors([&] { return state_of(feed_, "SampleStream").push(samples); });
}

bool SampleStream::wait_for_room(std::chrono::milliseconds timeout) const {
  return state_of(feed_, "SampleStream").wait_for_room(timeout);
}

void SampleStream::close() {
  if (feed_) feed_->close();
}

void SampleStream::cut_short() {
  if (feed_) feed_->close(true);
}

}  // namespace pinna

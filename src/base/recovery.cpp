#include "base/recovery.hpp"

#include "base/log.hpp"

namespace pinna {
namespace {

// An item's first failure on its own may be due to another program's brief use of memory.
constexpr int kSingleItemAttempts = 2;

}  // namespace

void Recovery::succeeded(std::size_t items) {
  limit_.succeeded(items);
  if (items == 0) return;
  if (before_isolating_ && batch_size() >= before_isolating_->current()) before_isolating_.reset();
  lone_failures_ = 0;
  pauses_.reset();
}

void Recovery::halve(const Error& error, std::size_t items) {
  if (error.code() == ErrorCode::out_of_memory) {
    before_isolating_.reset();
  } else if (!before_isolating_) {
    before_isolating_ = limit_;
  }
  limit_.failed(items);
}

void Recovery::shrink(const Error& error, std::size_t items) {
  halve(error, items);
  const std::string_view cause = error.what();
  log(LogLevel::warning, "a batch of ", items, " failed (", cause.substr(0, cause.find('\n')),
      "); going on with ", batch_size());
}

bool Recovery::failed_alone(const Error& error, int& lone_failures) {
  halve(error, 1);
  ++lone_failures_;
  if (++lone_failures < kSingleItemAttempts) return false;
  lone_failures = 0;
  // A bad item does not mean that the batch was too large, so restore the size. If several items
  // fail in a row, stay at one, which finds the next bad item soonest.
  if (before_isolating_ && lone_failures_ <= kSingleItemAttempts) limit_ = *before_isolating_;
  return true;
}

std::optional<std::chrono::milliseconds> Recovery::pause_after(const Error& error) {
  const bool may_be_device =
      error.code() == ErrorCode::internal || error.code() == ErrorCode::out_of_memory;
  // Stop pausing after the maximum backoff.
  if (!may_be_device || lone_failures_ <= kSingleItemAttempts || pauses_.is_exhausted())
    return std::nullopt;
  const std::chrono::milliseconds pause = pauses_.next();
  log(LogLevel::warning, "the device keeps failing (", error.what(), "); trying again in ",
      std::chrono::duration<double>(pause).count(), " s");
  return pause;
}

}  // namespace pinna

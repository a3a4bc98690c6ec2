#pragma once

#include <mutex>
#include <optional>
#include <utility>

namespace pinna {

/// A one-entry cache, for callers that mostly ask for the same key. Thread-safe.
template <class Key, class Value>
class Memo {
 public:
  template <class Make>
  Value get(const Key& key, const Make& make) const {
    const std::scoped_lock lock(mutex_);
    if (!last_ || last_->first != key) last_ = std::pair<Key, Value>(key, make());
    return last_->second;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<std::pair<Key, Value>> last_;
};

}  // namespace pinna

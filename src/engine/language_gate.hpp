#pragma once

#include <map>
#include <mutex>
#include <string>

#include "search/window_options.hpp"

namespace pinna::engine {

/// Makes each window's language independent of batching. Until a recording's first language is
/// detected, its windows pass one at a time, in order. Later windows keep that language unless
/// another is detected with confidence. An uncertain window is *deferred*: it waits for the
/// previous window and takes that one's language. Thread-safe.
class LanguageGate {
 public:
  explicit LanguageGate(search::WindowOptions options)
      : is_per_window_(options.asked->language_per_window), options_(std::move(options)) {}

  [[nodiscard]] bool lets_pass(std::size_t window, bool is_deferred = false) const {
    const std::scoped_lock lock(mutex_);
    if (is_deferred && window > 0) return finished_.contains(window - 1);
    return !options_.detect_language || is_per_window_ || window == leading_window_;
  }

  void note_finished(std::size_t window, std::string language) {
    const std::scoped_lock lock(mutex_);
    leading_window_ = window + 1;
    if (options_.detect_language) language.clear();  // Detection was inconclusive.
    if (options_.may_detect_language()) {
      finished_[window] = std::move(language);
    }
  }

  void settle(std::string language) {
    const std::scoped_lock lock(mutex_);
    if (is_per_window_ || !options_.detect_language) return;
    options_.language = std::move(language);
    options_.detect_language = false;
    options_.following = search::Following::or_defers;
  }

  /// The recording's first language, or empty until that is known.
  [[nodiscard]] std::string language() const {
    const std::scoped_lock lock(mutex_);
    return options_.language;
  }

  /// The options for a window that starts now.
  [[nodiscard]] search::WindowOptions window_options(std::size_t window, bool is_deferred) const {
    const std::scoped_lock lock(mutex_);
    search::WindowOptions options = options_;
    if (!is_deferred) return options;
    options.following = search::Following::surely;
    if (window > 0 && !finished_.at(window - 1).empty())
      options.language = finished_.at(window - 1);
    return options;
  }

 private:
  bool is_per_window_;
  mutable std::mutex mutex_;
  search::WindowOptions options_;
  std::size_t leading_window_ = 0;
  std::map<std::size_t, std::string> finished_;
};

}  // namespace pinna::engine

#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace server {

/// Runs tasks in order, for work that is too slow for a network thread. The thread starts with the
/// first task. Destroying it waits for the task that is running, and drops the others.
class TaskThread {
 public:
  /// `task` must not throw. Throws `std::bad_alloc` if the thread cannot be started.
  void post(std::function<void()> task);

 private:
  void run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> tasks_;
  std::jthread thread_;
};

}  // namespace server

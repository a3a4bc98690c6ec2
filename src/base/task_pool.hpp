#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <vector>

#include "base/thread.hpp"

namespace pinna {

/// A thread pool with a FIFO queue. Threads start on demand. Destroying the pool discards the tasks
/// that have not started.
class TaskPool {
 public:
  explicit TaskPool(std::size_t threads) : max_threads_(threads) { threads_.reserve(threads); }

  template <class Work>
  auto run(Work work) {
    std::packaged_task<std::invoke_result_t<Work>()> task(std::move(work));
    auto result = task.get_future();
    const std::scoped_lock lock(mutex_);
    if (threads_.size() < max_threads_) {
      threads_.emplace_back(start_thread(std::bind_front(&TaskPool::serve, this)));
    }
    tasks_.emplace_back(std::move(task));
    arrived_.notify_one();
    return result;
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (arrived_.wait(lock, stop, [this] { return !tasks_.empty(); }) &&
           !stop.stop_requested()) {
      std::packaged_task<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::size_t max_threads_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<std::packaged_task<void()>> tasks_;
  std::vector<std::jthread> threads_;
};

}  // namespace pinna

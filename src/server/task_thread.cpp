#include "server/task_thread.hpp"

#include <new>
#include <system_error>

namespace server {

void TaskThread::post(std::function<void()> task) try {
  const std::scoped_lock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::jthread(std::bind_front(&TaskThread::run, this));
  tasks_.push_back(std::move(task));
  posted_.notify_one();
} catch (const std::system_error&) {
  throw std::bad_alloc();
}

void TaskThread::run(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, stop, [this] { return !tasks_.empty(); });
    if (stop.stop_requested()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace server

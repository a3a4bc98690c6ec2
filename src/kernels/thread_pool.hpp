#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace pinna::kernels {

/// Runs short parallel loops for one caller, whose thread takes part. There is no barrier, so a
/// descheduled thread that has claimed no task delays nobody, which matters on a busy server.
class ThreadPool {
 public:
  using Body = std::function<void(std::size_t task, std::size_t thread)>;

  explicit ThreadPool(std::size_t threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  [[nodiscard]] std::size_t threads() const { return helpers_.size() + 1; }

  /// Blocks until all tasks are done, and rethrows the first exception that a task threw.
  void run(std::size_t tasks, const Body& body);

 private:
  void help(std::size_t thread);
  void work(std::size_t thread);
  void stop();

  alignas(64) std::atomic<int> unclaimed_{0};  // Negative tells the helpers to stop.
  alignas(64) std::atomic<int> unfinished_{0};
  alignas(64) const Body* body_ = nullptr;
  std::size_t tasks_ = 0;
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;
  std::vector<std::jthread> helpers_;
};

}  // namespace pinna::kernels

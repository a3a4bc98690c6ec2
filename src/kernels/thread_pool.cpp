#include "kernels/thread_pool.hpp"

#include <hwy/cache_control.h>

#include <chrono>
#include <utility>

#include "base/thread.hpp"

namespace pinna::kernels {
namespace {

// Spin before sleeping: parallel loops come microseconds apart, far sooner than a thread wakes.
constexpr std::chrono::microseconds kSpinTime{200};

template <class Ready>
int wait_until(const std::atomic<int>& counter, Ready ready) {
  const auto spin_end = std::chrono::steady_clock::now() + kSpinTime;
  for (unsigned spins = 1;; ++spins) {
    const int value = counter.load();
    if (ready(value)) return value;
    hwy::Pause();
    if (spins % 64 == 0 && std::chrono::steady_clock::now() > spin_end) counter.wait(value);
  }
}

}  // namespace

ThreadPool::ThreadPool(std::size_t threads) {
  helpers_.reserve(threads);  // If push_back threw, joining its thread would block forever.
  try {
    for (std::size_t thread = 1; thread < threads; ++thread) {
      helpers_.push_back(start_thread([this, thread] { help(thread); }));
    }
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() {
  stop();
}

void ThreadPool::stop() {
  unclaimed_ = -1;
  unclaimed_.notify_all();
}

void ThreadPool::run(std::size_t tasks, const Body& body) {
  if (tasks <= 1 || helpers_.empty()) {
    for (std::size_t task = 0; task < tasks; ++task) body(task, 0);
    return;
  }
  body_ = &body;
  tasks_ = tasks;
  unfinished_ = static_cast<int>(tasks);
  unclaimed_ = static_cast<int>(tasks);
  unclaimed_.notify_all();
  work(0);
  wait_until(unfinished_, [](int count) { return count == 0; });
  if (failed_.exchange(false)) std::rethrow_exception(std::exchange(error_, nullptr));
}

void ThreadPool::help(std::size_t thread) {
  while (wait_until(unclaimed_, [](int count) { return count != 0; }) > 0) work(thread);
}

void ThreadPool::work(std::size_t thread) {
  for (int left = unclaimed_.load(); left > 0;) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    // The claimed task keeps `run` from returning, so `body_` is still valid for it.
    try {
      (*body_)(tasks_ - left, thread);
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
    if (--unfinished_ == 0) unfinished_.notify_one();
    left = unclaimed_.load();
  }
}

}  // namespace pinna::kernels

#include "cli/interrupt.hpp"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <mutex>
#include <tuple>

namespace cli {
namespace {

// Any other value of `state` is the number of a received signal.
constexpr int kIdle = 0;
constexpr int kWriting = -1;
// How long to wait for a blocked write, such as one to a full pipe.
constexpr unsigned kGraceSeconds = 2;

std::atomic<int> state{kIdle};
std::atomic<bool> finishes{false};
std::atomic<const char*> closing_text{""};
std::atomic<pinna::BatchJob*> job_to_stop{nullptr};

// Re-raises the signal, because that tells a calling shell to stop too.
[[noreturn]] void die(int signal) {
  const char* text = closing_text;
  pollfd output{.fd = STDOUT_FILENO, .events = POLLOUT, .revents = 0};
  if (::poll(&output, 1, 0) > 0) std::ignore = ::write(STDOUT_FILENO, text, std::strlen(text));
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  ::_exit(128 + signal);
}

void on_signal(int signal) {
  if (state.exchange(signal) != kWriting) die(signal);
  if (pinna::BatchJob* job = job_to_stop) {
    job->stop();
  } else {
    ::alarm(kGraceSeconds);
  }
}

void catch_signals() {
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART | SA_NODEFER;
    ::sigaction(signal, &action, nullptr);
  }
}

}  // namespace

Uninterrupted::Uninterrupted() {
  static std::once_flag once;
  std::call_once(once, catch_signals);
  // If the exchange fails, another thread is ending the process.
  for (int idle = kIdle; !state.compare_exchange_strong(idle, kWriting); idle = kIdle) ::pause();
}

Uninterrupted::~Uninterrupted() {
  if (int found = kWriting; !state.compare_exchange_strong(found, kIdle)) die(found);
}

void Uninterrupted::close_with(const char* literal) const {
  closing_text = literal;
}

StopOnSignal::StopOnSignal(pinna::BatchJob& job) {
  job_to_stop = &job;
}

bool StopOnSignal::was_signalled() const {
  return state != kWriting;
}

StopOnSignal::~StopOnSignal() {
  job_to_stop = nullptr;
}

void finish_on_signal() {
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int number) {
      if (!finishes.exchange(true)) return;
      std::signal(number, SIG_DFL);
      std::raise(number);
    });
  }
}

const std::atomic<bool>& is_asked_to_finish() {
  return finishes;
}

}  // namespace cli

#pragma once

#include <condition_variable>

#include "server/service.hpp"
#include "support/fake_transcriber.hpp"
#include "support/waiting.hpp"

namespace pinna::test {

/// Stands in for a connection's sleep. Since it never polls, a missing wake-up fails the test.
class Doorbell {
 public:
  server::Wake wake() {
    return [this] {
      const std::scoped_lock lock(mutex_);
      has_rung_ = true;
      rung_.notify_all();
    };
  }

  bool wait() {
    std::unique_lock lock(mutex_);
    return rung_.wait_for(lock, kDeadline, [this] { return std::exchange(has_rung_, false); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  bool has_rung_ = false;
};

class WithFakeServer : public WithFakeModel {
 protected:
  /// Made on first use, from `limits_` and `options_`.
  server::Service& service() {
    if (!service_)
      service_ = std::make_unique<server::Service>(limits_, transcriber_, options_, draining_,
                                                   [](std::string_view) {});
    return *service_;
  }

  server::Options limits_;
  std::atomic<bool> draining_ = false;

 private:
  std::unique_ptr<server::Service> service_;
};

}  // namespace pinna::test

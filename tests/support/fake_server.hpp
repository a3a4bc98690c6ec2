#pragma once

#include <condition_variable>

#include "server/file_job.hpp"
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

/// One of a fake server's models.
struct FakeServed {
  explicit FakeServed(std::string its_name) : name(std::move(its_name)) {}

  std::string name;
  Script script;
  Residence residence;
  FakeTraits traits{.residence = &residence};
};

class WithFakeServer : public testing::Test {
 protected:
  ~WithFakeServer() override {
    service_.reset();
    for (const FakeServed& model : models_)
      EXPECT_EQ(model.residence.runs_while_unloaded, 0) << model.name;
  }

  /// Made on first use, from the members below.
  server::Service& service() {
    if (!service_) {
      service_ = std::make_unique<server::Service>(limits_, open(), options_, draining_,
                                                   [this](std::string_view line) {
                                                     const std::scoped_lock lock(log_mutex_);
                                                     log_.emplace_back(line);
                                                   });
    }
    return *service_;
  }

  server::OpenModels open() {
    server::OpenModels opened;
    for (FakeServed& model : models_) {
      opened.transcribers.push_back(fake_transcriber(
          model.script, {.model = model.name, .batch_size = 4}, {.readers = 3}, model.traits));
    }
    opened.transcribers.front().load(Part::encoder);
    opened.loading.has_room = [this](const auto& /*loaded*/, const auto& unloaded) {
      std::size_t taken = unloaded.size();
      for (const FakeServed& model : models_)
        taken += (model.residence.is_loaded ? 1 : 0) + (model.residence.has_caches ? 1 : 0);
      return taken <= room_;
    };
    return opened;
  }

  /// The response's body, or the error's. A stream's body is its events.
  std::string request(const std::vector<int>& words, const server::Fields& fields) {
    try {
      server::Upload upload{fields, server::Spool(), "the file", "a.wav"};
      upload.audio->add(numbered_wav(words));
      Doorbell bell;
      server::FileJob job(service(), std::move(upload), Task::transcribe, bell.wake());
      for (std::string events; bell.wait();) {
        if (const auto transcript = job.advance(events))
          return job.request().streams ? events
                                       : transcript_response(job.request(), *transcript).body;
      }
      return "no wake-up came";
    } catch (...) {
      return server::current_http_error().json();
    }
  }

  std::vector<std::string> logged() {
    const std::scoped_lock lock(log_mutex_);
    return log_;
  }

  std::deque<FakeServed> models_;
  Script& script_ = models_.emplace_back("fake").script;
  std::atomic<std::size_t> room_ = 100;  ///< A model's weights take one, and so do its caches.
  /// The numbers are no speech to a detector.
  TranscribeOptions options_{.language = "en", .vad = false};
  server::Options limits_;
  std::atomic<bool> draining_ = false;

 private:
  std::mutex log_mutex_;
  std::vector<std::string> log_;
  std::unique_ptr<server::Service> service_;
};

}  // namespace pinna::test

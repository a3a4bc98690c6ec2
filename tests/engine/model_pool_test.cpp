// A server with several models, on fakes whose memory the tests count.

#include <future>
#include <random>

#include "server/routes.hpp"
#include "support/errors.hpp"
#include "support/fake_server.hpp"

namespace pinna::test {
namespace {

using server::ModelPool;

class SeveralModels : public WithFakeServer {
 protected:
  struct User {
    User(server::Service& service, const char* model, ModelPool::Holder holder)
        : lease(service.pool, service.models.named(model), holder, bell.wake()) {}

    bool gets_ready() {
      while (!lease.is_ready()) {
        if (!bell.wait()) return false;
      }
      return true;
    }

    Doorbell bell;
    ModelPool::Lease lease;
  };

  SeveralModels() {
    models_[0].name = "a";
    models_.emplace_back("b");
    models_.emplace_back("c");
  }

  std::unique_ptr<User> ask(const char* model, ModelPool::Holder holder = ModelPool::Holder::file) {
    return std::make_unique<User>(service(), model, holder);
  }

  void use(const char* model) {
    EXPECT_EQ(request({1, 2}, {{"model", model}, {"response_format", "text"}}), "1 2\n");
  }

  std::string in_memory() {
    std::string names;
    for (const FakeServed& model : models_) names += model.residence.is_loaded ? model.name : "";
    return names;
  }

  void let_time_pass(int seconds) {
    service().pool.tick(server::Clock::now() + std::chrono::seconds(seconds));
  }

  std::string get(const std::string& path) {
    return std::get<server::Response>(route(service(), {.method = "GET", .path = path})).body;
  }
};

TEST_F(SeveralModels, AnswerToTheirNamesAndTheFirstToOpenAis) {
  models_[0].name = "tiny";
  models_[1].name = "openai/whisper-base";
  models_[2].name = "one/tuned";
  models_.emplace_back("another/tuned");
  server::ServedModels& served = service().models;
  for (const char* name : {"tiny", "whisper-tiny", "openai/whisper-tiny", "whisper-1"})
    EXPECT_EQ(served.named(name).index, 0) << name;
  for (const char* name : {"base", "whisper-base", "openai/whisper-base"})
    EXPECT_EQ(served.named(name).index, 1) << name;
  EXPECT_EQ(served.named("another/tuned").index, 3);
  EXPECT_EQ(served.find("tuned"), nullptr);
  EXPECT_THAT(request({1}, {{"model", "small"}}),
              testing::HasSubstr("the models tiny, openai/whisper-base, one/tuned"));
}

TEST_F(SeveralModels, CannotShareAName) {
  models_[1].name = "tiny";
  models_[2].name = "openai/whisper-tiny";
  EXPECT_THAT([&] { service(); }, fails_with(ErrorCode::invalid_argument, "two models"));
}

TEST_F(SeveralModels, EachTakeTheDefaultsThatSuitThem) {
  models_[1].traits.capabilities.options = {"beam_threshold"};
  options_.prompt = "So";
  options_.beam_threshold = 5;
  options_.hotwords = {"a"};  // The threshold needs their beam.
  const TranscribeOptions& taken = service().models.named("b").file_defaults;
  EXPECT_EQ(taken.prompt, "");
  EXPECT_EQ(taken.beam_threshold, 5);
  EXPECT_EQ(service().models.named("c").live_defaults.prompt, "So");
  EXPECT_THAT(logged(), testing::Contains(testing::HasSubstr("b runs without prompt")));
  use("b");
  EXPECT_THAT(request({1}, {{"beam_threshold", "5"}}), testing::HasSubstr("unsupported_value"));
}

TEST_F(SeveralModels, RefuseADefaultThatSuitsNone) {
  options_.itn = false;
  EXPECT_THAT([&] { service(); }, fails_with(ErrorCode::invalid_argument, "no model takes itn"));
}

TEST_F(SeveralModels, LoadWhenNeededAndTheLeastRecentlyUsedLeaves) {
  room_ = 2;
  EXPECT_THAT(request({1}, {{"model", "b"}, {"beam_size", "99"}}), testing::HasSubstr("error"));
  EXPECT_EQ(in_memory(), "a");
  use("b");
  EXPECT_EQ(models_[1].script.windows_done, 1);
  use("a");
  use("c");
  EXPECT_EQ(in_memory(), "ac");
  use("b");
  EXPECT_EQ(in_memory(), "bc");
  const auto listed = server::Json::parse(get("/v1/models"))["data"];
  EXPECT_EQ(listed[0]["id"], "a");
  EXPECT_EQ(listed[0]["loaded"], false);
  EXPECT_EQ(listed[2]["loaded"], true);
  for (const char* line : {"pinna_model_loads_total{model=\"b\"} 2\n", "pinna_replicas_loaded 2\n",
                           "pinna_model_evictions_total{model=\"a\"} 1\n", "windows_total 4\n"})
    EXPECT_THAT(get("/metrics"), testing::HasSubstr(line));
}

TEST_F(SeveralModels, GiveUpTheirCachesBeforeAnyLeaves) {
  room_ = 2;
  use("a");
  models_[0].residence.has_caches = true;
  use("b");
  EXPECT_EQ(in_memory(), "ab");
}

TEST_F(SeveralModels, OneThatIsLoadingHoldsUpNoOther) {
  std::promise<void> gate;
  models_[1].residence.on_load = [&] { gate.get_future().wait(); };
  const auto slow = ask("b");
  use("a");
  use("c");
  let_time_pass(limits_.max_wait);
  EXPECT_FALSE(slow->lease.is_ready());
  gate.set_value();
  EXPECT_TRUE(slow->gets_ready());
}

TEST_F(SeveralModels, OneInUseStaysAndTheOthersTakeTurns) {
  room_ = 1;
  auto first = ask("a");
  auto second = ask("b");
  const auto third = ask("a");
  auto fourth = ask("b");
  EXPECT_TRUE(first->lease.is_ready());
  EXPECT_FALSE(third->lease.is_ready());
  EXPECT_EQ(service().pool.status(service().models.named("b")).waiting, 2);
  first.reset();
  EXPECT_TRUE(second->gets_ready());
  EXPECT_EQ(in_memory(), "b");
  EXPECT_TRUE(fourth->lease.is_ready());
  second.reset();
  fourth.reset();
  EXPECT_TRUE(third->gets_ready());
}

TEST_F(SeveralModels, ARequestThatGetsNoRoomIsToldWhyAndHoldsUpNoneBehindALiveSession) {
  room_ = 1;
  const auto live = ask("a", ModelPool::Holder::live_session);
  const auto waiting = ask("b");
  use("a");
  let_time_pass(limits_.max_wait / 2);
  EXPECT_FALSE(waiting->lease.is_ready());
  let_time_pass(limits_.max_wait);
  EXPECT_THAT([&] { return waiting->gets_ready(); },
              testing::ThrowsMessage<server::HttpError>(
                  testing::HasSubstr("the model b beside those in use: a")));
  EXPECT_EQ(in_memory(), "a");
}

TEST_F(SeveralModels, TakeRoomThatAnotherProgramFrees) {
  room_ = 1;
  const auto first = ask("a");
  const auto second = ask("b");
  room_ = 2;
  let_time_pass(0);
  EXPECT_TRUE(second->gets_ready());
}

TEST_F(SeveralModels, ALoadThatRunsOutOfMemoryIsTriedAgainWithMore) {
  models_[1].residence.on_load = [&] {
    if (models_[0].residence.is_loaded) throw Error(ErrorCode::out_of_memory, "full");
  };
  use("b");
  EXPECT_EQ(in_memory(), "b");
  models_[2].residence.on_load = [] { throw Error(ErrorCode::out_of_memory, "far too large"); };
  EXPECT_THAT(request({1}, {{"model", "c"}}), testing::HasSubstr("far too large"));
  use("a");
}

TEST_F(SeveralModels, OneThatFailsToLoadFailsOnlyItsOwnRequest) {
  std::atomic<bool> is_damaged = true;
  models_[1].residence.on_load = [&] {
    if (is_damaged) throw Error(ErrorCode::bad_model, "damaged");
  };
  EXPECT_THAT(request({1}, {{"model", "b"}}), testing::HasSubstr("damaged"));
  EXPECT_EQ(in_memory(), "a");
  is_damaged = false;
  use("b");
}

TEST_F(SeveralModels, EachIsUnloadedAfterItsOwnIdleTime) {
  limits_.unload_after = 1000;
  const auto busy = ask("b");
  ASSERT_TRUE(busy->gets_ready());
  let_time_pass(500);
  EXPECT_TRUE(ask("a")->lease.is_ready());
  let_time_pass(1000);
  EXPECT_TRUE(eventually([&] { return in_memory() == "b"; }));
  EXPECT_TRUE(busy->lease.is_ready());
  use("a");
}

TEST_F(SeveralModels, AnyMixOfRequestsIsServedWithinTheRoom) {
  room_ = 2;
  limits_.unload_after = 1e-3;
  limits_.max_wait = 1000;
  for (FakeServed& model : models_)
    model.residence.on_load = [&] { EXPECT_LT(in_memory().size(), room_); };
  service();
  std::vector<std::future<void>> clients(6);
  for (std::size_t seed = 0; seed < clients.size(); ++seed) {
    clients[seed] = std::async(std::launch::async, [this, seed] {
      std::mt19937 random(seed);
      for (int i = 0; i < 25; ++i) {
        const char* model = models_[random() % models_.size()].name.c_str();
        if (random() % 3 == 0) {
          ask(model);  // A client that leaves at once.
        } else {
          use(model);
        }
        let_time_pass(0);
      }
    });
  }
  clients.clear();
  EXPECT_TRUE(eventually([&] {
    let_time_pass(1);
    return get("/v1/models").find("true") == std::string::npos;
  }));
}

}  // namespace
}  // namespace pinna::test

// An exception's reference count is in libstdc++, where the thread sanitizer cannot see it. So one
// that a future has carried seems to be freed in a race with the thread that caught it.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)
extern "C" [[gnu::visibility("default")]] const char* __tsan_default_suppressions() {
  return "race:std::__exception_ptr::exception_ptr::_M_release\n";
}

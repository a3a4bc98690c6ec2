// The live protocols without their sockets, on a clock that the test moves.

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "server/realtime.hpp"
#include "server/wyoming.hpp"
#include "support/fake_server.hpp"

namespace pinna::test {
namespace {

using server::Json;

// The fake model's numbers need more than 16 bits, so these are all 256.
std::string pcm16(int seconds_of_speech, int seconds_of_silence = 0) {
  std::vector<int> words(seconds_of_speech, 256);
  words.resize(seconds_of_speech + seconds_of_silence);
  std::string bytes;
  for (const float sample : numbered(words).values) {
    const auto value = static_cast<std::int16_t>(sample * 32768);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  return bytes;
}

std::string to_base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return {Encoder(bytes.data()), Encoder(bytes.data() + bytes.size())};
}

template <class Protocol>
class Conversation : public WithFakeServer {
 protected:
  void advance() {
    if (!protocol_) protocol_ = std::make_unique<Protocol>(service(), bell_.wake());
    try {
      is_over_ = !protocol_->advance(now_);
    } catch (...) {
      protocol_->fail(server::current_http_error());
      is_over_ = true;
    }
    for (const std::string& message : protocol_->take_output())
      events_.push_back(Json::parse(message));
  }

  void run_until(const std::function<bool()>& is_done) {
    for (advance(); !is_done() && !is_over_; advance())
      ASSERT_TRUE(bell_.wait()) << "no wake-up came";
  }

  void feed(std::string input) {
    run_until([&] { return protocol_->wants_input(); });
    protocol_->receive(std::move(input));
    advance();
  }

  [[nodiscard]] std::vector<Json> all(std::string_view ending) const {
    std::vector<Json> found;
    for (const Json& event : events_) {
      if (event["type"].get<std::string>().ends_with(ending)) found.push_back(event);
    }
    return found;
  }

  Json await(std::string_view ending, std::size_t count = 1) {
    run_until([&] { return all(ending).size() >= count; });
    return all(ending).at(count - 1);
  }

  Doorbell bell_;
  server::Time now_;
  std::vector<Json> events_;
  bool is_over_ = false;
  std::unique_ptr<Protocol> protocol_;
};

class RealtimeSession : public Conversation<server::Realtime> {
 protected:
  void send(const std::string& action) {
    feed(Json{{"type", "input_audio_buffer." + action}}.dump());
  }
  void say(const std::string& bytes) {
    feed(Json{{"type", "input_audio_buffer.append"}, {"audio", to_base64(bytes)}}.dump());
  }
  void update_session(const Json& session) {
    feed(Json{{"type", "session.update"}, {"session", session}}.dump());
  }
  void update(Json input = Json::object()) {
    input["format"] = {{"rate", 16000}};
    update_session({{"audio", {{"input", input}}}});
  }
};

TEST_F(RealtimeSession, ALongTurnIsOneItemAlsoAcrossAnUpdate) {
  update();
  script_.is_stuck = true;  // The update comes while earlier audio is queued.
  say(pcm16(40));
  update({{"transcription", {{"language", "de"}}}});
  say(pcm16(2, 2));
  script_.is_stuck = false;
  const Json completed = await("completed");
  EXPECT_NEAR(completed["usage"]["seconds"].get<double>(), 42, 1);
  EXPECT_EQ(server::dump(completed["languages"]), R"([{"code":"en"},{"code":"de"}])");
  EXPECT_THAT(all("speech_started"), testing::SizeIs(1));
  EXPECT_EQ(await("item.added")["item"]["id"], completed["item_id"]);
}

TEST_F(RealtimeSession, WhatIsClearedIsNeverCommitted) {
  update();
  say(pcm16(2) + 'x');
  send("clear");
  await("cleared");
  EXPECT_THAT(all("committed"), testing::IsEmpty());
  say(pcm16(1));
  send("commit");
  EXPECT_EQ(await("completed")["transcript"], "256");
  EXPECT_NE(await("completed")["item_id"], await("speech_started")["item_id"]);
  EXPECT_EQ(await("committed")["previous_item_id"], nullptr);
}

TEST_F(RealtimeSession, ASilentOneGivesUpItsPermitButKeepsItsItem) {
  limits_.max_requests = 1;
  update({{"turn_detection", nullptr}});
  say(pcm16(1));
  await("session.updated");
  run_until([&] { return protocol_->wants_input(); });
  EXPECT_EQ(service().admission.active(), 1);
  now_ += service().idle_timeout();
  run_until([&] { return service().admission.active() == 0; });
  say(pcm16(1));
  EXPECT_EQ(service().admission.active(), 1);
  send("commit");
  EXPECT_EQ(await("completed")["transcript"], "256 256");
}

TEST_F(RealtimeSession, KeepsNoUnknownSettingAndRefusesTheBetas) {
  update_session({{"note", "a"}, {"audio", {{"input", {{"transcription", {{"b", ""}}}}}}}});
  EXPECT_EQ(await("session.updated")["session"], await("session.created")["session"]);
  EXPECT_EQ(await("session.updated")["warnings"], Json::array({"note is not used"}));
  update_session({{"input_audio_format", "g711_ulaw"}});
  EXPECT_EQ(await("error")["error"]["param"], "session.input_audio_format");
  update_session({{"audio", {{"input", {{"format", {{"rate", "fast"}}}}}}}});
  EXPECT_EQ(await("error", 2)["error"]["message"], "rate must be a JSON number");
  EXPECT_FALSE(is_over_);
}

TEST_F(RealtimeSession, TakesNoDefaultThatIsOnlyForFiles) {
  options_.split_channels = true;
  await("session.created");
}

TEST_F(RealtimeSession, QueuedAudioKeepsItsTurnDetection) {
  update();
  script_.is_stuck = true;
  say(pcm16(2, 2));
  update({{"turn_detection", nullptr}});
  script_.is_stuck = false;
  EXPECT_EQ(await("completed")["transcript"], "256 256");
  EXPECT_EQ(all("speech_stopped").size(), 1);
}

TEST_F(RealtimeSession, EndsIfItsBacklogStaysFull) {
  update();
  script_.is_stuck = true;
  say(pcm16(80));  // The first utterance takes up to 30 s of it.
  ASSERT_TRUE(eventually([&] {
    advance();
    return script_.largest_batch > 0;
  }));
  advance();
  now_ += service().idle_timeout();
  EXPECT_EQ(await("error")["error"]["code"], "overloaded");
  EXPECT_EQ(await("failed")["complete"], false);
}

TEST_F(RealtimeSession, TakesAModelOnlyForItsAudioAndGivesItUpWhenSilent) {
  FakeServed& other = models_.emplace_back("other");
  room_ = 1;
  update({{"turn_detection", nullptr}});
  say(pcm16(1));
  update({{"transcription", {{"model", "other"}}}});
  await("session.updated", 2);
  EXPECT_FALSE(other.residence.is_loaded);
  say(pcm16(2));
  send("commit");
  EXPECT_EQ(await("completed")["transcript"], "256 256 256");
  EXPECT_GT(script_.windows_done, 0);
  EXPECT_GT(other.script.windows_done, 0);
  EXPECT_FALSE(models_[0].residence.is_loaded);

  const server::ServedModel& served = service().models.named("other");
  EXPECT_EQ(service().pool.status(served).users, 1);
  now_ += service().idle_timeout();
  run_until([&] { return service().pool.status(served).users == 0; });
  update({{"transcription", {{"model", "another"}}}});
  EXPECT_EQ(await("error")["error"]["code"], "model_not_found");
}

TEST_F(RealtimeSession, StartsWithTheModelOfItsUrl) {
  models_.emplace_back("other");
  protocol_ = std::make_unique<server::Realtime>(service(), bell_.wake(),
                                                 server::Fields{{"model", "other"}});
  EXPECT_EQ(await("session.created")["session"]["audio"]["input"]["transcription"]["model"],
            "other");
}

TEST_F(RealtimeSession, AudioThatWaitsForItsModelSurvivesAShutdown) {
  std::atomic<bool> may_load = false;
  models_.emplace_back("other").residence.on_load = [&] { may_load.wait(false); };
  update({{"transcription", {{"model", "other"}}}, {"turn_detection", nullptr}});
  say(pcm16(2));
  draining_ = true;
  advance();
  may_load = true;
  may_load.notify_all();
  EXPECT_EQ(await("failed")["transcript"], "256 256");
}

class WyomingSession : public Conversation<server::Wyoming> {
 protected:
  static std::string event(const char* type, const Json& data = Json::object(),
                           const std::string& payload = "") {
    const std::string more = data.dump();
    return Json{{"type", type}, {"data_length", more.size()}, {"payload_length", payload.size()}}
               .dump() +
           '\n' + more + payload;
  }
  static std::string chunk(const std::string& payload, int channels = 1) {
    return event("audio-chunk", {{"rate", 16000}, {"width", 2}, {"channels", channels}}, payload);
  }
};

TEST_F(WyomingSession, TakesRequestsInAnyPiecesAndEachChunkReplacesTheLast) {
  const std::string request =
      chunk(pcm16(2)) + chunk("", 2) + chunk(pcm16(2)) + event("audio-stop");
  feed(request + request);
  for (std::size_t at = 0; at < request.size(); at += 777) feed(request.substr(at, 777));
  await("transcript-stop", 3);
  for (const Json& transcript : all("transcript"))
    EXPECT_EQ(transcript["data"]["text"], "256 256 256 256");
  EXPECT_EQ(all("chunk").back()["data"]["text"], "256 256 256 256");
  EXPECT_EQ(service().admission.active(), 0);
}

TEST_F(WyomingSession, ANameThatCannotBeAHotwordIsLeftOutWithAWarning) {
  feed(event("transcribe", {{"transcript_names", {"a", std::string(300, 'b'), "c"}}}) +
       chunk(pcm16(1)) + event("audio-stop"));
  EXPECT_EQ(await("transcript")["data"]["text"], "256");
  EXPECT_THAT(await("transcript")["data"]["warnings"], testing::SizeIs(1));
}

TEST_F(WyomingSession, ChoosesAModelByItsNameOrElseByTheLanguage) {
  FakeServed& other = models_.emplace_back("other");
  other.traits.capabilities.languages = {"de", "en"};
  feed(event("describe"));
  EXPECT_EQ(await("info")["data"]["asr"][0]["models"][1]["name"], "other");
  std::size_t count = 0;
  const auto goes_to_other = [&](const Json& choice) {
    const int before = other.script.windows_done;
    feed(event("transcribe", choice) + chunk(pcm16(1)) + event("audio-stop"));
    EXPECT_EQ(await("transcript", ++count)["data"]["text"], "256");
    return other.script.windows_done > before;
  };
  EXPECT_TRUE(goes_to_other({{"name", "other"}, {"language", "en"}}));
  EXPECT_FALSE(goes_to_other({{"language", "en"}}));
  EXPECT_TRUE(goes_to_other({{"language", "de-CH"}}));
  feed(event("transcribe", {{"name", "another"}}));
  EXPECT_EQ(await("error")["data"]["code"], "model_not_found");
}

TEST_F(WyomingSession, ATrickleIsNoActivity) {
  const std::string next = chunk(pcm16(1));
  feed(next);
  now_ += service().idle_timeout() - std::chrono::seconds(1);
  feed(next.substr(0, 200));
  now_ += std::chrono::seconds(1);
  EXPECT_EQ(await("error")["data"]["code"], "idle_timeout");
  EXPECT_EQ(await("error")["data"]["transcript"], "256");
}

TEST_F(WyomingSession, AMissingMemberIsNamed) {
  feed(event("audio-start", {{"rate", 16000}, {"channels", 1}}));
  EXPECT_EQ(await("error")["data"]["text"], "width is missing");
}

}  // namespace
}  // namespace pinna::test

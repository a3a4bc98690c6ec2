// The server without its HTTP, so that the thread sanitizer can watch it.

#include <future>

#include "server/api_key.hpp"
#include "server/exchange.hpp"
#include "server/openai_json.hpp"
#include "server/origin.hpp"
#include "server/refusal.hpp"
#include "server/wholeness.hpp"
#include "support/errors.hpp"
#include "support/fake_transcriber.hpp"
#include "support/files.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

class Server : public WithFakeModel {
 protected:
  /// The reply's body, or the refusal's.
  std::string request(
      const std::vector<int>& words, const server::Fields& fields,
      const server::Exchange::HasLeft& has_left = [] { return false; }) {
    server::Exchange exchange(metrics_, has_left);
    try {
      exchange.place = admission_.enter();
      const server::Upload upload{fields, server::Spool()};
      upload.audio->add(numbered_wav(words));
      exchange.wishes = server::read_wishes(fields, options_, "fake", transcriber_);
      exchange.start(transcriber_, upload, 100);
      std::string body;
      if (exchange.wishes.streams) {
        exchange.stream([&](std::string_view event) { return !(body += event).empty(); });
      } else {
        body = server::whole_reply(exchange.wishes, exchange.wait()).content;
        exchange.status = 200;
      }
      return body;
    } catch (const server::Refusal& refusal) {
      exchange.status = refusal.status();
      return refusal.json();
    }
  }

  std::string metrics() { return metrics_.text(admission_.in_hand(), transcriber_.statistics()); }

  server::Metrics metrics_;
  server::Admission admission_{8};
};

TEST_F(Server, RequestsSideBySideEachGetTheirOwnTextAndAreCounted) {
  std::vector<std::future<void>> clients(8);
  for (int client = 0; client < 8; ++client) {
    clients[client] = std::async(std::launch::async, [this, client] {
      const std::vector<int> words = count_from((100 * client) + 1, 12);
      EXPECT_EQ(request(words, {{"response_format", "text"}}), join(words, " ") + '\n');
      EXPECT_THAT(metrics(), testing::HasSubstr("pinna_requests_in_hand"));
      const std::string events = request(words, {{"stream", "true"}});
      std::size_t at = 0;
      for (const int word : words) at = events.find(concat(word, "\"}\n"), at);
      EXPECT_LT(at, events.find("transcript.text.done")) << events;
    });
  }
  clients.clear();
  EXPECT_THAT(metrics(), testing::HasSubstr("pinna_requests_total{status=\"200\"} 16\n"));
}

TEST_F(Server, AFullHouseRefusesAndClientsThatLeaveFreeTheirPlaces) {
  script_.is_stuck = true;
  std::atomic<bool> have_left = false;
  std::vector<std::future<std::string>> clients(8);
  for (auto& client : clients) {
    client = std::async(std::launch::async,
                        [&] { return request({1}, {}, [&] { return have_left.load(); }); });
  }
  ASSERT_TRUE(eventually([&] { return admission_.in_hand() == 8; }));
  EXPECT_THAT(request({1}, {}), testing::HasSubstr("queue_full"));
  have_left = true;
  for (auto& client : clients) EXPECT_THAT(client.get(), testing::HasSubstr("client_left"));
  script_.is_stuck = false;
  EXPECT_EQ(request({5}, {{"response_format", "text"}}), "5\n");
  EXPECT_THAT(request(count_from(1, 101), {}), testing::HasSubstr("audio_too_long"));
}

TEST_F(Server, TakesTheLibrarysOptionsByNameAndBlamesTheRightOne) {
  options_.hotwords = {"a"};
  const server::Fields fields{{"beam_size", "3"},
                              {"safeguards", "false"},
                              {"hotword_boost", "2.5"},
                              {"hotwords[]", "b"},
                              {"keywords[]", "c"}};
  const TranscribeOptions taken =
      server::read_wishes(fields, options_, "fake", transcriber_).options;
  EXPECT_EQ(taken.beam_size, 3);
  EXPECT_FALSE(taken.safeguards);
  EXPECT_EQ(taken.hotword_boost, 2.5);
  EXPECT_THAT(taken.hotwords, testing::ElementsAre("a", "b", "c"));
  for (const auto& [name, value] : server::Fields{{"beam_size", "99"},
                                                  {"beam_size", "1.5"},
                                                  {"beam_size", "9999999999"},
                                                  {"itn", "false"},
                                                  {"vad", "no"},
                                                  {"task", "translate"},
                                                  {"nbest", "2"}}) {
    const auto refusal =
        server::Json::parse(request({1}, {{"prompt", "fine"}, {name, value}, {"channel", "1"}}));
    EXPECT_EQ(refusal["error"]["param"], name) << refusal;
  }
}

TEST(ServerReplies, SayWhatTheyLack) {
  Transcript cut{.warnings = {"é\r\n"}, .complete = false, .gaps = {{4.7, 11}}};
  const std::string gaps = R"([{"start":4.7,"end":11.0,"reason":"unreadable"}])";
  const auto says_so = testing::HasSubstr(R"("complete":false,"gaps":)" + gaps);
  using enum server::Reply;
  for (const server::Reply reply : {json, verbose_json, diarized_json}) {
    EXPECT_THAT(server::whole_reply({.reply = reply}, cut).content, says_so);
    EXPECT_THAT(server::dump(server::done_event({.reply = reply}, cut)), says_so);
  }
  EXPECT_EQ(server::wholeness_headers(cut), (server::Fields{{"X-Pinna-Complete", "false"},
                                                            {"X-Pinna-Gap-Count", "1"},
                                                            {"X-Pinna-Gaps", gaps},
                                                            {"X-Pinna-Warning", "????"}}));
  cut.gaps.resize(1000, {12345.678, 12345.789, Gap::Reason::no_words, 2});
  cut.warnings.resize(1000, std::string(1000, 'a'));
  std::size_t bytes = 0;
  for (const auto& [name, value] : server::wholeness_headers(cut))
    bytes += name.size() + value.size();
  EXPECT_LT(bytes, 3000);
  EXPECT_EQ(server::wholeness_json(std::span(cut.gaps).last(1), {})["complete"], true);
}

std::string verdict_on(const server::Provenance& request, const server::Options& options = {}) {
  try {
    server::screen_origin(request, options, 8000);
    return "";
  } catch (const server::Refusal& refusal) {
    return refusal.code();
  }
}

TEST(ServerOrigins, ProgramsAndItsOwnPageAreServedAlsoBehindAProxy) {
  for (const server::Provenance& request : std::vector<server::Provenance>{
           {""},
           {"asr.example.org"},
           {"host.docker.internal:8000"},
           {"localhost:8000", "", "none"},
           {"[::1]:8000", "http://[::1]:8000"},
           {"192.0.2.1:8000", "http://192.0.2.1:8000"},
           {"attic.local:8000", "http://attic.local:8000"},
           {"asr.example.org", "https://asr.example.org"},
           {"127.0.0.1:8000", "https://asr.example.org", "same-origin"},
           {"127.0.0.1:8000", "http://asr.example.org", "", "inner, asr.example.org"},
           {"asr.example.org", "http://asr.example.org:81", "", "asr.example.org:81"}}) {
    EXPECT_EQ(verdict_on(request), "") << request.host << ' ' << request.origin;
  }
  EXPECT_EQ(verdict_on({"pinna.default.svc:8000"}, {.host = "0.0.0.0"}), "");
}

TEST(ServerOrigins, OtherPagesAreRefusedUnlessTheyAreListed) {
  for (const server::Provenance& request :
       std::vector<server::Provenance>{{"localhost:8000", "https://example.org"},
                                       {"localhost:8000", "http://localhost:3000", "same-site"},
                                       {"localhost:8000", "http://notlocalhost:8000"},
                                       {"localhost:8000", "null"},
                                       {"localhost:8000", "", "cross-site"}}) {
    EXPECT_EQ(verdict_on(request), "origin_not_allowed") << request.origin;
    if (request.origin.empty()) continue;
    EXPECT_EQ(verdict_on(request, {.cors_origins = {request.origin}}), "");
  }
}

TEST(ServerOrigins, APageUnderAStrangersNameIsRefusedWhereThereIsNoKey) {
  for (const server::Provenance& request : std::vector<server::Provenance>{
           {"example.org:8000"},
           {"example.org:8000", "http://example.org:8000", "", "example.org:8000"},
           {"example.org:8000", "https://example.org:8000"},
           {"example.org:9000", "http://example.org:9000", "", "example.org:9000"},
           {"example.org", "http://example.org"},
           {"127.0.0.1.example.org:8000", "http://127.0.0.1.example.org:8000"}}) {
    EXPECT_EQ(verdict_on(request), "host_not_allowed") << request.host << ' ' << request.origin;
    EXPECT_EQ(verdict_on(request, {.api_key = "a"}), "");
    EXPECT_EQ(verdict_on(request, {.cors_origins = {"http://" + request.host}}), "");
  }
}

TEST(ServerKeys, AreRefusedOrWork) {
  for (const std::string& key :
       std::vector<std::string>{"", " a", "a\n", "a\tb", "é", "a%41", std::string(9000, 'a')}) {
    EXPECT_THAT([&] { server::check_key(key); }, fails_with(ErrorCode::invalid_argument, "key"));
  }
  const std::string key = "a/+=, b";
  server::check_key(key);
  EXPECT_TRUE(server::has_key("bearer  " + key, "", key));
  EXPECT_TRUE(server::has_key("", "realtime, pinna-hex-api-key.612f2b3d2c2062", key));
  for (const std::string& wrong :
       {key, "Basic " + key, "Bearer " + std::string(key).append(key), std::string()})
    EXPECT_FALSE(server::has_key(wrong, "pinna-hex-api-key.", key));
}

}  // namespace
}  // namespace pinna::test

// The server without its HTTP, so that the thread sanitizer can watch it.

#include <future>

#include "server/exchange.hpp"
#include "server/openai_json.hpp"
#include "server/refusal.hpp"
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

}  // namespace
}  // namespace pinna::test

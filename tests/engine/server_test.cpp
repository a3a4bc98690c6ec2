// The server without its sockets, so that the thread sanitizer can watch it.

#include <future>
#include <random>

#include "server/api_key.hpp"
#include "server/base64.hpp"
#include "server/completeness.hpp"
#include "server/file_job.hpp"
#include "server/origin.hpp"
#include "support/errors.hpp"
#include "support/fake_server.hpp"

namespace pinna::test {
namespace {

class Server : public WithFakeServer {
 protected:
  /// The response's body, or the error's.
  std::string request(const std::vector<int>& words, const server::Fields& fields) {
    try {
      server::Upload upload{fields, server::Spool()};
      upload.audio->add(numbered_wav(words));
      Doorbell bell;
      server::FileJob job(service(), std::move(upload), Task::transcribe, bell.wake());
      for (std::string events; bell.wait();) {
        if (const auto transcript = job.advance(events))
          return job.request().streams
                     ? events
                     : server::transcript_response(job.request(), *transcript).body;
      }
      return "no wake-up came";
    } catch (...) {
      return server::current_http_error().json();
    }
  }
};

TEST_F(Server, RequestsSideBySideEachGetTheirOwnText) {
  limits_.max_audio_seconds = 100;
  service();
  std::vector<std::future<void>> clients(8);
  for (int client = 0; client < 8; ++client) {
    clients[client] = std::async(std::launch::async, [this, client] {
      const std::vector<int> words = count_from((100 * client) + 1, 12);
      EXPECT_EQ(request(words, {{"response_format", "text"}}), join(words, " ") + '\n');
      const std::string events = request(words, {{"stream", "true"}});
      std::size_t at = 0;
      for (const int word : words) at = events.find(concat(word, "\"}\n"), at);
      EXPECT_LT(at, events.find("transcript.text.done")) << events;
    });
  }
  clients.clear();
  EXPECT_THAT(request(count_from(1, 101), {}), testing::HasSubstr("audio_too_long"));
}

TEST_F(Server, AnswersToAShortNameAndToTheFullOne) {
  for (const char* served : {"tiny", "openai/whisper-tiny"}) {
    Transcriber model = fake_transcriber(script_, {.model = served, .batch_size = 1});
    const server::Service named(limits_, model, options_, draining_, {});
    for (const char* name : {"tiny", "whisper-tiny", "openai/whisper-tiny", "whisper-1"})
      EXPECT_NO_THROW(named.check_model(name)) << name;
    EXPECT_THROW(named.check_model("base"), server::HttpError);
  }
}

TEST_F(Server, TakesTheLibrarysOptionsByNameAndBlamesTheRightOne) {
  options_.hotwords = {"a"};
  const server::Fields fields{{"beam_size", "3"},
                              {"safeguards", "false"},
                              {"hotword_boost", "2.5"},
                              {"hotwords[]", "b"},
                              {"keywords[]", "c"}};
  const TranscribeOptions taken = server::parse_parameters(fields, options_, service()).options;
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

server::Fields parts_of(const std::string& type, std::string_view body,
                        std::size_t piece = SIZE_MAX) {
  server::Fields parts;
  server::MultipartParser parser(
      type, [&](const auto& part) { parts.emplace_back(part.name, ""); },
      [&](std::string_view data) { parts.back().second += data; });
  for (; !body.empty(); body.remove_prefix(std::min(piece, body.size())))
    parser.feed(body.substr(0, piece));
  parser.finish();
  return parts;
}

TEST(ServerForms, GiveTheSamePartsInPiecesOfAnySize) {
  std::mt19937 random(0);
  const std::vector<std::string> nearly{"\r\n", "\r", "--", "\r\n--=b", "=b=", {'\0'}, "a"};
  for (int trial = 0; trial < 200; ++trial) {
    server::Fields parts{{"keywords[]", ""}, {"file", ""}, {"a;b", ""}};
    std::string body = trial % 2 == 0 ? "" : "a preamble\r\n";
    for (auto& [name, value] : parts) {
      for (auto count = random() % 12; count > 0; --count)
        value += nearly[random() % nearly.size()];
      if (value.find("\r\n--=b=") != std::string::npos) value.clear();
      body += concat(
          "--=b=\r\nContent-Type: a/b\r\ncontent-disposition: form-data; filename=\"; name=x\"; "
          "name=",
          name == "a;b" ? concat('"', name, '"') : name, "\r\n\r\n", value, "\r\n");
    }
    body += "--=b=--\r\nan epilogue";
    ASSERT_EQ(
        parts_of("Multipart/Form-Data; charset=utf-8; boundary==b=", body, 1 + (random() % 40)),
        parts);
  }
}

TEST(ServerForms, ThatAreMalformedAreRefused) {
  const std::string part = "--b\r\nContent-Disposition: form-data; name=a\r\n\r\nx";
  EXPECT_THAT(parts_of("multipart/form-data; boundary=\"b\"", part + "\r\n--b--"),
              testing::SizeIs(1));
  for (const std::string& body :
       {part, part + "\r\n--b", part + "\r\n--by\r\n" + part.substr(5) + "\r\n--b--",
        std::string("--b\r\n\r\nx\r\n--b--"), "--b\r\n" + std::string(20000, 'a')}) {
    EXPECT_THROW(parts_of("multipart/form-data; boundary=b", body), server::HttpError)
        << body.substr(0, 99);
  }
  EXPECT_THROW(parts_of("application/json; boundary=b", part + "\r\n--b--"), server::HttpError);
}

TEST(ServerBase64, TakesEveryLengthAndRefusesWhatWouldShiftTheBytes) {
  EXPECT_EQ(server::from_base64(""), "");
  EXPECT_EQ(server::from_base64("/w=="), "\xFF");
  EXPECT_EQ(server::from_base64("YWI"), "ab");
  EXPECT_EQ(server::from_base64("YWJjZA=="), "abcd");
  for (const char* wrong : {"Y", "YQ==YQ==", "YW*j", "YWJ\n", "YW\xC3\xA9"})
    EXPECT_EQ(server::from_base64(wrong), std::nullopt) << wrong;
}

TEST(ServerReplies, LabelUnknownSpeakersWithLettersAndListTheLanguages) {
  Transcript transcript{.language = "de"};
  for (const char* name : {"SPEAKER_00", "A", "SPEAKER_01", "SPEAKER_00"})
    transcript.segments.push_back(
        {.text = "a", .language = name[0] == 'A' ? "fr" : "", .speaker = name});
  const server::RequestOptions request{.format = server::ResponseFormat::diarized_json,
                                       .speaker_names = {"A"}};
  const auto whole = server::Json::parse(server::transcript_response(request, transcript).body);
  EXPECT_EQ(server::dump(whole["languages"]), R"([{"code":"de"},{"code":"fr"}])");
  server::StreamEvents stream(request);
  std::string labels;
  for (std::size_t i = 0; i < transcript.segments.size(); ++i) {
    const std::vector<server::Json> events = stream.next(transcript.segments[i]);
    EXPECT_EQ(events.at(1), whole["segments"][i]);
    EXPECT_EQ(events[0]["segment_id"], events[1]["id"]);
    labels += events[1]["speaker"];
  }
  EXPECT_EQ(labels, "BACB");
}

TEST(ServerReplies, SayWhatTheyLack) {
  Transcript cut{.warnings = {"é\r\n"}, .complete = false, .gaps = {{4.7, 11}}};
  const std::string gaps = R"([{"start":4.7,"end":11.0,"reason":"unreadable"}])";
  const auto says_so = testing::HasSubstr(R"("complete":false,"gaps":)" + gaps);
  using enum server::ResponseFormat;
  for (const server::ResponseFormat reply : {json, verbose_json, diarized_json}) {
    EXPECT_THAT(server::transcript_response({.format = reply}, cut).body, says_so);
    EXPECT_THAT(server::dump(server::StreamEvents({.format = reply}).done(cut)), says_so);
  }
  EXPECT_EQ(server::completeness_headers(cut), (server::Fields{{"X-Pinna-Complete", "false"},
                                                               {"X-Pinna-Gap-Count", "1"},
                                                               {"X-Pinna-Gaps", gaps},
                                                               {"X-Pinna-Warning", "????"}}));
  cut.gaps.resize(1000, {12345.678, 12345.789, Gap::Reason::no_words, 2});
  cut.warnings.resize(1000, std::string(1000, 'a'));
  std::size_t bytes = 0;
  for (const auto& [name, value] : server::completeness_headers(cut))
    bytes += name.size() + value.size();
  EXPECT_LT(bytes, 3000);
  EXPECT_EQ(server::completeness_json(std::span(cut.gaps).last(1), {})["complete"], true);
}

std::string verdict_on(const server::OriginHeaders& request, const server::Options& options = {}) {
  try {
    server::check_origin(request, options, 8000);
    return "";
  } catch (const server::HttpError& refusal) {
    return refusal.code();
  }
}

TEST(ServerOrigins, ProgramsAndItsOwnPageAreServedAlsoBehindAProxy) {
  for (const server::OriginHeaders& request : std::vector<server::OriginHeaders>{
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
  for (const server::OriginHeaders& request :
       std::vector<server::OriginHeaders>{{"localhost:8000", "https://example.org"},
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
  for (const server::OriginHeaders& request : std::vector<server::OriginHeaders>{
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
       std::vector<std::string>{"", " a", "a\n", "a\tb", "é", std::string(9000, 'a')}) {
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

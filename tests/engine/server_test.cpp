// The server without its sockets, so that the thread sanitizer can watch it.

#include <future>
#include <random>

#include "pinna/editing.hpp"
#include "server/api_key.hpp"
#include "server/base64.hpp"
#include "server/completeness.hpp"
#include "server/conversion.hpp"
#include "server/origin.hpp"
#include "server/routes.hpp"
#include "support/errors.hpp"
#include "support/fake_server.hpp"

namespace pinna::test {
namespace {

class Server : public WithFakeServer {};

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

TEST_F(Server, StreamsProgressAndThenPinnasOwnJson) {
  const server::Fields fields{{"response_format", "pinna_json"}};
  const std::string whole = request(count_from(1, 12), fields);
  const StoredTranscript stored = read_transcript(whole);
  EXPECT_EQ(stored.file, "a.wav");
  EXPECT_EQ(stored.transcript.segments.at(0).words.at(0).text, "1");

  std::istringstream lines(request(count_from(1, 12), {fields[0], {"stream", "true"}}));
  std::vector<double> progress;
  std::string text;
  server::Json event;
  for (std::string line; std::getline(lines, line) && line != "data: [DONE]";) {
    if (line.empty()) continue;
    event = server::Json::parse(line.substr(line.find('{')));
    if (event["type"] == "transcript.progress") progress.push_back(event["transcribed"]);
    if (event["type"] == "transcript.text.delta") text += event["delta"];
  }
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_THAT(progress, testing::Contains(12));
  EXPECT_EQ(text, stored.transcript.text);
  EXPECT_EQ(event["transcript"], server::Json::parse(whole));
}

TEST_F(Server, TakesSubtitleOptionsOverItsOwn) {
  limits_.subtitles.max_lines = 1;
  const std::vector<int> words = count_from(100, 12);
  const Transcript heard =
      read_transcript(request(words, {{"response_format", "pinna_json"}})).transcript;
  const std::string narrow = request(words, {{"response_format", "srt"}, {"max_line_width", "8"}});
  EXPECT_EQ(narrow, render(Format::srt, "", heard, {.max_line_width = 8, .max_lines = 1}));
  EXPECT_NE(narrow, render(Format::srt, "", heard));
  EXPECT_THAT(request(words, {{"max_cps", "17"}}), testing::HasSubstr("max_cps is not used"));
  for (const char* name :
       {"max_line_width", "max_lines", "max_cue_seconds", "max_cps", "min_gap"}) {
    for (const char* wrong : {"-1", "nan", "1e9", "fast"}) {
      const auto refusal =
          server::Json::parse(request({1}, {{"response_format", "srt"}, {name, wrong}}));
      EXPECT_EQ(refusal["error"]["param"], name) << wrong;
    }
  }
}

class Converting : public WithFakeServer {
 protected:
  server::Response convert(const std::string& query, std::string_view body) try {
    Doorbell bell;
    server::Conversion conversion(service(), server::query_of("/?" + query), 0, {});
    conversion.feed(body, {});
    conversion.start(bell.wake());
    EXPECT_TRUE(bell.wait());
    return conversion.take_response().value_or(server::Response());
  } catch (...) {
    return server::error_response(server::current_http_error());
  }

  const std::string text_ = "Far too many words for this moment.";
  const Transcript hasty_{.text = text_, .segments = {{.end = 0.5, .text = text_}}};
  const std::string json_ = render(Format::json, "a.wav", hasty_);
};

TEST_F(Converting, GivesTheLibrarysRenderingAndCountsFaultyCues) {
  for (const char* name : {"txt", "md", "json", "jsonl", "srt", "vtt", "tsv", "ctm", "manifest"})
    EXPECT_EQ(convert(concat("format=", name), json_).body,
              render(format_named(name), "a.wav", hasty_));
  const SubtitleOptions options{.max_line_width = 20, .max_cps = 5.5};
  const server::Response fast =
      convert("max%5Fcps=5.5&&format=srt&max_line_width=20&min_gap=", json_);
  EXPECT_EQ(fast.body, render(Format::srt, "", hasty_, options));
  using testing::Pair;
  EXPECT_THAT(fast.headers, testing::Contains(Pair("X-Pinna-Cue-Counts",
                                                   testing::ContainsRegex("too_fast\":[1-9]"))));
  EXPECT_THAT(fast.headers, testing::Contains(Pair("X-Pinna-Subtitle-Faults",
                                                   check_subtitles(hasty_, options).message)));
  EXPECT_THAT(convert("format=txt&max_cps=5", json_).headers,
              testing::Contains(Pair("X-Pinna-Warning", testing::HasSubstr("max_cps"))));
}

TEST_F(Converting, RefusesWhatItCannotHonour) {
  for (const auto& [query, blamed] : server::Fields{{"", "format"},
                                                    {"format=docx", "format"},
                                                    {"format=srt&format=vtt", "format"},
                                                    {"format=srt&max_lines=0", "max_lines"},
                                                    {"format=srt&model=tiny", "model"}}) {
    EXPECT_EQ(server::Json::parse(convert(query, json_).body)["error"]["param"], blamed) << query;
  }
  for (const char* body : {"", "[]", R"({"results": 1})"})
    EXPECT_EQ(convert("format=srt", body).status, 400) << body;
  limits_.max_upload = json_.size() - 1;
  EXPECT_EQ(convert("format=srt", json_).status, 413);
}

TEST_F(Converting, NeverWakesAClientThatHasLeft) {
  std::promise<void> left;
  service().converter.post([&] { left.get_future().wait(); });
  {
    server::Conversion conversion(service(), {{"format", "txt"}}, 0, {});
    conversion.start([] { ADD_FAILURE() << "it was woken"; });
  }
  left.set_value();
  EXPECT_EQ(convert("format=txt", json_).status, 200);
}

TEST_F(Server, TakesTheLibrarysOptionsByNameAndBlamesTheRightOne) {
  options_.hotwords = {"a"};
  const server::Fields fields{{"beam_size", "3"},
                              {"safeguards", "false"},
                              {"hotword_boost", "2.5"},
                              {"hotwords[]", "b"},
                              {"keywords[]", "c"}};
  const TranscribeOptions taken =
      server::parse_parameters(fields, service().models.first().transcriber, options_).options;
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

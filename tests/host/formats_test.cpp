#include "pinna/formats.hpp"

#include <gmock/gmock.h>

#include "base/json.hpp"

namespace pinna::test {
namespace {

TEST(Formats, JsonlHasTheDocumentedFields) {
  const Transcript transcript{11, "en", "And so", {{0.3, 0.9004, "And so", -0.2}}, {"cut short"}};
  EXPECT_EQ(
      render(Format::jsonl, "talk.mp3", transcript),
      R"({"file":"talk.mp3","duration":11.0,"language":"en","text":"And so","segments":)"
      R"([{"start":0.3,"end":0.9,"text":"And so","avg_logprob":-0.2}],"warnings":["cut short"],)"
      R"("complete":true,"gaps":[]})"
      "\n");
  EXPECT_EQ(render(Format::jsonl, "notes.txt", Error(ErrorCode::bad_audio, "no audio")),
            R"({"file":"notes.txt","error":{"code":"bad_audio","message":"no audio"}})"
            "\n");
}

TEST(Formats, TextStaysText) {
  const Transcript transcript{.text = "a \"b\" \\ --> <c>\t会议\n\nd"};
  for (const Format format : {Format::json, Format::jsonl}) {
    const auto json = nlohmann::json::parse(render(format, "caf\xE9.mp3", transcript));
    EXPECT_EQ(json["text"], transcript.text);
    EXPECT_EQ(json["file"], "caf\uFFFD.mp3");
    EXPECT_TRUE(json["language"].is_null());
  }
  EXPECT_EQ(render(Format::txt, "", transcript), "a \"b\" \\ --> <c> 会议  d\n");
  EXPECT_EQ(render(Format::tsv, "", {.segments = {{0, 1.5, "=1+1\tx"}, {2, 3, "\"So"}}}),
            "start\tend\ttext\n0\t1500\t =1+1 x\n2000\t3000\t \"So\n");
}

TEST(Formats, ChannelsAreLabelledInEach) {
  const Transcript call{.duration = 3,
                        .segments = {{0, 1, "Hi.", 0, {{0, 1, "Hi.", 0.5}}, 2},
                                     {0.5, 1, "Yes?", 0, {{0.5, 1, "Yes?", 1}}, 1},
                                     {2, 3, "Who?", 0, {{2, 3, "Who?", 1}}, 1}}};
  const auto in = [&](Format format) { return render(format, "a/my call.wav", call); };
  EXPECT_EQ(in(Format::txt), "[2] Hi. [1] Yes? Who?\n");
  EXPECT_EQ(in(Format::ctm),
            "my_call 1 0.500 0.500 Yes? 1.000\nmy_call 1 2.000 1.000 Who? 1.000\nmy_call 2 0.000 "
            "1.000 Hi. 0.500\n");
  EXPECT_THAT(in(Format::tsv), testing::HasSubstr("text\tchannel\n0\t1000\tHi.\t2\n"));
  EXPECT_THAT(in(Format::srt), testing::HasSubstr("\n[2] Hi.\n"));
  EXPECT_THAT(in(Format::vtt), testing::HasSubstr("\n<v Channel 2>Hi.\n"));
  EXPECT_THAT(
      in(Format::jsonl),
      testing::HasSubstr(
          R"("channel":2,"words":[{"word":"Hi.","start":0.0,"end":1.0,"probability":0.5}])"));
}

}  // namespace
}  // namespace pinna::test

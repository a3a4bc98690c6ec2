// On real speech, where a folder shared/data lies beside the checkout.

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

class RealSpeech : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(data_)) GTEST_SKIP() << "there is no " << data_;
  }

  fs::path data_ = fs::path(PINNA_SOURCE_DIR) / "../shared/data";
};

TEST_F(RealSpeech, AStereoMp3OfATalkIsTranscribedWhole) {
  const Scratch scratch;
  ffmpeg(
      {"-i", data_ / "talks/bush_columbia.flac", "-ar", "44100", "-ac", "2", scratch / "talk.mp3"});
  const auto talk = json_lines(tiny({"--format", "jsonl", scratch / "talk.mp3"}).out).at(0);
  EXPECT_THAT(talk["text"],
              testing::ContainsRegex("fellow Americans.*crew of seven.*Isaiah.*America"));
  double heard_until = 0;
  for (const auto& segment : talk["segments"]) {
    EXPECT_LT(segment["start"].get<double>() - heard_until, 7);
    heard_until = segment["end"];
  }
  EXPECT_NEAR(heard_until, talk["duration"], 7);  // It ends in six seconds of silence.
}

TEST_F(RealSpeech, LanguagesAreDetectedWithinOneBatch) {
  const auto rows =
      json_lines(tiny({"--format", "jsonl", data_ / "languages/fleurs-de-000.ogg",
                       data_ / "languages/fleurs-es-000.ogg", data_ / "talks/jfk.flac",
                       data_ / "languages/fleurs_zh_1883_clip5.wav"})
                     .out);
  ASSERT_EQ(rows.size(), 4);
  for (int i = 0; i < 4; ++i) {
    EXPECT_EQ(rows[i]["language"], (std::array{"de", "es", "en", "zh"}.at(i)));
  }
  EXPECT_THAT(rows[0]["text"], testing::HasSubstr("Insel"));
}

TEST_F(RealSpeech, MusicAndAnimalsGiveNoWords) {
  for (const char* model : {kWhisper, kWav2Vec2}) {
    EXPECT_THAT(command({"--model", model, data_ / "nonspeech"}),
                testing::FieldsAre(0, "\n\n\n\n", testing::_));
  }
}

TEST_F(RealSpeech, MusicAroundSpeechAddsNoWordsAndSetsNoLanguage) {
  const Scratch scratch;
  const fs::path jazz = data_ / "nonspeech/vibe_ace_jazz.ogg";
  const auto hear = [&](const fs::path& first, const fs::path& second) {
    ffmpeg({"-i", first, "-i", second, "-filter_complex", "concat=v=0:a=1", "-ac", "1",
            scratch / "both.wav"});
    return json_lines(tiny({"--format", "jsonl", scratch / "both.wav"}).out).at(0);
  };
  EXPECT_THAT(hear(data_ / "talks/jfk.flac", jazz)["text"], testing::EndsWith("your country."));
  EXPECT_EQ(hear(jazz, data_ / "languages/fleurs-de-000.ogg")["language"], "de");
}

TEST_F(RealSpeech, EveryFormatTestFileIsReadOrRefusedWithItsCause) {
  const auto rows =
      json_lines(tiny({"--format", "jsonl", "--language", "en", data_ / "formats"}).out);
  ASSERT_EQ(rows.size(), 35);
  for (const auto& row : rows) {
    const std::string file = row["file"];
    if (testing::Value(
            file, testing::ContainsRegex("-no-data|incomplete|(36|45|53)bit|float-be|be-1ch"))) {
      EXPECT_THAT(row["error"]["message"], testing::ContainsRegex("damaged|variant|bits a sample"));
    } else {
      EXPECT_EQ(row["segments"].empty(), file.ends_with(".wav")) << row;
      EXPECT_EQ(row.contains("warnings"), file.ends_with("early-eof.wav")) << row;
    }
  }
}

TEST_F(RealSpeech, GermanIsTranslated) {
  EXPECT_THAT(tiny({"--task", "translate", data_ / "languages/fleurs-de-000.ogg"}).out,
              testing::HasSubstr(" the "));
}

}  // namespace
}  // namespace pinna::test

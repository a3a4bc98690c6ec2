#include "pinna/align.hpp"

#include <gmock/gmock.h>

#include "base/strings.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

// Word `i` is said in second `i`.
Transcript said(const std::string& text) {
  Segment segment;
  std::istringstream words(text);
  for (std::string word; words >> word; ++segment.end)
    segment.words.push_back({segment.end, segment.end + 0.5, word});
  return {.duration = segment.end, .segments = {segment}};
}

std::string digest(const Transcript& transcript) {
  std::string all;
  for (const Segment& segment : transcript.segments) {
    all +=
        concat('[', segment.start, ' ',
               segment.tags.empty() ? "" : segment.tags.at("alignment") + ": ", segment.text, ']');
  }
  return all;
}

TEST(Align, KeepsTheTextsSpellingOverMisheardWords) {
  EXPECT_EQ(digest(align(said("lad cannot stop short the mayor did"),
                         "Lad, Kenneth stopped short. The mare did too.")),
            "[0 Lad, Kenneth stopped short.][4 The mare did too.]");
  EXPECT_EQ(digest(align(said("你好 世界"), "你好。世界！")), "[0 你好。][1 世界！]");
}

TEST(Align, GivesNoTimeThatRunsBackwardsWhereTwoSpeakAtOnce) {
  Transcript heard = said("one two three four");
  heard.segments.push_back(said("five six").segments.at(0));
  const Transcript aligned = align(heard, "One two three four and five six.");
  EXPECT_EQ(digest(aligned), "[0 One two three four and][0 five six.]");
  for (const Segment& segment : aligned.segments) {
    for (const Word& word : segment.words) EXPECT_LE(word.start, word.end) << word.text;
  }
}

TEST(Align, MarksWhatOnlyOneSideHas) {
  const Transcript heard = said("one two three then we had some lunch four five six");
  EXPECT_EQ(digest(align(heard, "One two three. Nobody ever had said this. Four five six.")),
            "[0 One two three.][2.5 unspoken: Nobody ever had said this.]"
            "[3 unscripted: then we had some lunch][8 Four five six.]");
  EXPECT_THAT([&] { std::ignore = align(heard, "caf\xE9"); },
              fails_with(ErrorCode::invalid_argument, "UTF-8"));
  EXPECT_THAT([&] { std::ignore = align(heard, " \n"); },
              fails_with(ErrorCode::invalid_argument, "empty"));
}

TEST(Align, IsNotShiftedByALongPassageThatTheTextLacks) {
  std::string speech;
  std::string script;
  for (int i = 0; i < 9000; ++i) {
    speech += concat(i, ' ');
    if (i < 1000 || i >= 5000) script += concat(i, ' ');
  }
  const Transcript result = align(said(speech), script);
  EXPECT_THAT(result.warnings, testing::ElementsAre(testing::HasSubstr("4000 words are not in")));
  for (const Segment& segment : result.segments) {
    for (const Word& word : segment.words) ASSERT_EQ(word.start, std::stoi(word.text));
  }
}

TEST(Align, KeepsTheGapsOfWhatWasHeard) {
  Transcript heard = said("one two");
  heard.complete = false;
  heard.gaps = {{2, 9}};
  const Transcript result = align(heard, "One two three.");
  EXPECT_FALSE(result.complete);
  EXPECT_EQ(result.gaps, heard.gaps);
}

TEST(Align, TakesATextOfUpTo4MiBInLinesOfAnyLength) {
  const Scratch scratch;
  EXPECT_EQ(read_text(scratch.write("text", std::string(2 << 20, 'a'))).size(), (2 << 20) + 1);
  EXPECT_THAT([&] { std::ignore = read_text(scratch.write("text", std::string(5 << 20, '\n'))); },
              fails_with(ErrorCode::io, "limit of 4 MiB"));
  EXPECT_THAT([&] { std::ignore = align({}, 'a' + std::string(4 << 20, ' ') + 'b'); },
              fails_with(ErrorCode::invalid_argument, "limit of 4 MiB"));
}

}  // namespace
}  // namespace pinna::test

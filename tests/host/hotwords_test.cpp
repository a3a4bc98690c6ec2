#include "search/hotwords.hpp"

#include <gtest/gtest.h>

#include "pinna/word_lists.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

// In letters' worth, for the text that the pieces spell, up to its end.
double gain_of(const std::vector<std::string>& phrases, const std::vector<std::string>& pieces) {
  const search::Hotwords hotwords(phrases, 1 / 0.6, pieces,
                                  [](std::string_view) { return std::vector<std::int32_t>(); });
  search::Bias::Step step{hotwords.start()};
  double sum = 0;
  for (std::int32_t token = 0; token <= std::ssize(pieces); ++token) {
    step = hotwords.follow(step.state, token);
    sum += step.gain;
  }
  return std::round(sum * 100) / 100;
}

TEST(Hotwords, CountOnlyWholeWordsInAnyCaseAndSplit) {
  EXPECT_EQ(gain_of({"PINNA"}, {"Pin", "na", ",", " “", "p", "inna", "”"}), 10);
  EXPECT_EQ(gain_of({"pinna"}, {" pinn", "acle", " s", "pinna", " pin"}), 0);
  EXPECT_EQ(gain_of({"Zoe\u0308"}, {" ZOË"}), 3.2);
}

TEST(Hotwords, FindPhrasesThatOverlapOrNest) {
  EXPECT_EQ(gain_of({"new york"}, {" new", " new", " ", " York"}), 7);
  EXPECT_EQ(gain_of({"new", "new york"}, {" new", " yo", "lk"}), 3);
  EXPECT_EQ(gain_of({"会议"}, {"开会", "\xE4\xBC", "\x9A议室"}), 3.6);
}

TEST(Hotwords, SuggestTheTokensThatGoOn) {
  const std::vector<std::string> pieces{" pin", "na"};
  const search::Hotwords hotwords(std::array<std::string, 1>{"pinna"}, 1, pieces,
                                  [](std::string_view) { return std::vector{0, 1}; });
  std::vector<std::int32_t> tokens;
  hotwords.suggest(hotwords.start(), tokens);
  hotwords.suggest(hotwords.follow(hotwords.start(), 0).state, tokens);
  EXPECT_THAT(tokens, testing::ElementsAre(0, 1, 0));
}

TEST(HotwordFile, IsReadAsPeopleSaveIt) {
  const Scratch scratch;
  for (const char* content :
       {"Zoë\nNew York\n", "\xEF\xBB\xBFZoë\r\nNew York", "Zoë\rNew York\r",
        "# names\n\n Zoë\u00A0\n\tNew York \n", "\"Zoë\",,\n,,\n\"New York\";\n"}) {
    EXPECT_THAT(read_hotwords(scratch.write("list", content)),
                testing::ElementsAre("Zoë", "New York"));
  }
}

TEST(HotwordFile, NamesWhatIsWrongWithIt) {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Ann\nZo\xEB\n", "line 2: this is not UTF-8"},
      {{"A\0n\0n\0", 6}, "UTF-8"},
      {"Ann\r\nBob\t2.5", "line 2: it has several columns"},
      {"Ann, Bob", "one word or phrase on each line"},
      {"---", "no letter"},
      {"\n# none\n", "holds no hotwords"},
      {std::string(5 << 20, 'a'), "limit of 4 MiB"}};
  for (const auto& [content, cause] : cases) {
    EXPECT_THAT([&] { return read_hotwords(scratch.write("list", content)); },
                fails_with(ErrorCode::invalid_argument, cause));
  }
  EXPECT_THAT([&] { return read_hotwords(scratch / "none"); },
              fails_with(ErrorCode::io, "No such file"));
}

}  // namespace
}  // namespace pinna::test

#include "search/hotwords.hpp"

#include <gtest/gtest.h>

#include "base/strings.hpp"
#include "pinna/word_lists.hpp"
#include "search/bias_account.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

// In letters' worth, for the text that the pieces spell, up to its end.
double gain_of(const std::vector<std::string>& phrases, const std::vector<std::string>& pieces) {
  const search::Hotwords hotwords(
      phrases, 1, search::fold_spellings(pieces),
      [](std::string_view) { return std::vector<std::int32_t>(); }, 1 / 0.6);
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
  const search::Hotwords hotwords(std::array<std::string, 1>{"pinna"}, 1,
                                  search::fold_spellings(pieces),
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

TEST(HotwordFile, TakesNoWeightOrListNumberForPartOfAPhrase) {
  const Scratch scratch;
  for (const char* line :
       {"Ann:2", "Ann :3.5", "Ann: -1", "Ann\u00A02.5", "Ann (2)", "Ann=2", "Ann|20", "Ann - 3",
        "\"Ann Lee\" 2", "1. Ann", "1.Ann", "2) Ann", "(3) Ann", "4 - Ann", "a) Ann", "1、会议"}) {
    EXPECT_THAT([&] { return read_hotwords(scratch.write("list", concat("Bo\nCy\n", line))); },
                fails_with(ErrorCode::invalid_argument, "line 3: it seems to"))
        << line;
  }
  for (const char* content : {"Bo\nAnn 20\nCy 5", "Bo\n1 Ann\n2 Cy"}) {
    EXPECT_THAT([&] { return read_hotwords(scratch.write("list", content)); },
                fails_with(ErrorCode::invalid_argument, "line 2: it seems to"));
  }
  EXPECT_THAT(
      read_hotwords(scratch.write("list",
                                  "Apollo 13\nBoeing 747\nCOVID-19\n3M\n7-Eleven\nOS/2\n"
                                  "John 3:16\n2.5D\n50 Cent\n1984\n\"Web 2.0\"\n\"1. FC\"")),
      testing::SizeIs(12));
}

TEST(WordLists, AreRefusedOnceTheyPassTheirLimits) {
  const Scratch scratch;
  EXPECT_THAT([] { return read_hotwords("/dev/zero"); },
              fails_with(ErrorCode::invalid_argument, "limit of 4 MiB"));
  EXPECT_THAT([] { return read_lexicon("/dev/zero"); },
              fails_with(ErrorCode::invalid_argument, "limit"));
  EXPECT_THAT([&] { return read_hotwords(scratch.write("list", std::string(5 << 20, '\n'))); },
              fails_with(ErrorCode::invalid_argument, "limit of 4 MiB"));
}

// What these tokens earn at the highest boost, if each has this log-probability.
float earned_by(const std::vector<std::int32_t>& tokens, float logprob) {
  const std::vector<std::string> pieces{" mont", "fi", "chet", " said", " bluetooth"};
  const search::Hotwords hotwords(std::array<std::string, 2>{"Montfichet", "Bluetooth"}, 10,
                                  search::fold_spellings(pieces),
                                  [](std::string_view) { return std::vector<std::int32_t>(); });
  search::BiasAccount account(&hotwords);
  for (const std::int32_t token : tokens) account.follow(token, logprob);
  return account.earned();
}

TEST(BiasAccount, APhraseEarnsNoMoreThanItCostAndThanItsTokensAllow) {
  EXPECT_FLOAT_EQ(earned_by({0, 1, 2, 3}, -1), 3);
  EXPECT_FLOAT_EQ(earned_by({0, 1, 2, 3}, -20), 12);
  EXPECT_FLOAT_EQ(earned_by({4, 3}, -20), 4.5);
  EXPECT_EQ(earned_by({0, 1, 3}, -1), 0);
}

TEST(BiasAccount, ARepetitionEarnsNothingUnlessOtherWordsCameBetween) {
  EXPECT_FLOAT_EQ(earned_by({0, 1, 2, 0, 1, 2, 0, 1, 2, 3}, -1), 3);
  EXPECT_FLOAT_EQ(earned_by({0, 1, 2, 3, 3, 3, 0, 1, 2, 3}, -1), 6);
}

TEST(BiasAccount, StartsOfHotwordsTakeOnlyEverySecondPlaceInABeam) {
  struct Path {
    float committed_score;
    float optimistic_score;
  };
  std::vector<Path> paths{{-9, 3}, {-8, 2}, {-7, 1}, {-2, -2}, {-1, -1}};
  search::order_for_pruning(paths, 4);
  paths.resize(4);
  using testing::FieldsAre;
  EXPECT_THAT(paths, testing::ElementsAre(FieldsAre(-1, -1), FieldsAre(-9, 3), FieldsAre(-2, -2),
                                          FieldsAre(-8, 2)));
}

}  // namespace
}  // namespace pinna::test

#include "assembly/spelling.hpp"

#include <gmock/gmock.h>

#include "text/language_tag.hpp"

namespace pinna::test {
namespace {

const search::WindowOptions& with_digits() {
  static const search::WindowOptions options{
      .asked = std::make_shared<TranscribeOptions>(TranscribeOptions{.digits = true})};
  return options;
}

std::string in_figures(std::string text, std::string_view language = "en") {
  Segment segment{.text = std::move(text)};
  assembly::respell(segment, with_digits(), language);
  EXPECT_THAT(segment.words, testing::IsEmpty());
  return segment.text;
}

TEST(Digits, WriteNumbersDatesTimesAndMoney) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"He is twenty-three.", "He is 23."},
      {"ONE HUNDRED AND FIVE MEN", "105 MEN"},
      {"a hundred and twenty thousand four hundred", "120,400"},
      {"(twelve hundred) or a thousand", "(1,200) or 1,000"},
      {"between one hundred and two hundred", "between 100 and 200"},
      {"two thousand and three thousand", "2,000 and 3,000"},
      {"three million people, two point five billion", "3 million people, 2.5 billion"},
      {"one million two hundred thousand", "1,200,000"},
      {"three point one four", "3.14"},
      {"five percent, or ten per cent", "5%, or 10%"},
      {"five dollars and twenty cents.", "$5.20."},
      {"two million dollars, he said", "$2 million, he said"},
      {"one euro, nine cents, four pounds fifty pence, six pounds", "€1, 9 cents, £4.50, 6 pounds"},
      {"in nineteen eighty-four and nineteen oh five", "in 1984 and 1905"},
      {"twenty twenty six, two thousand and five", "2026, 2005"},
      {"the nineteen eighties", "the 1980s"},
      {"July fourth, seventeen seventy six", "July 4, 1776"},
      {"on may twenty first twenty twenty", "on may 21 2020"},
      {"June twenty twenty twenty", "June 20 2020"},
      {"the third of March, her twenty-second year", "the 3rd of March, her 22nd year"},
      {"the eleventh and the one hundred and first", "the 11th and the 101st"},
      {"at nine thirty, ten oh five pm or six a.m.", "at 9:30, 10:05 pm or 6 a.m."},
      {"call five five five oh one two three", "call 5550123"}};
  for (const auto& [spoken, written] : cases) EXPECT_EQ(in_figures(spoken), written);
}

TEST(Digits, LeaveWhatIsNoNumberOrIsUnclear) {
  for (const char* text :
       {"No one came, not even the first two.", "one two three go", "Wait a second.", "two fifty",
        "you may first ask", "a thirty second pause", "one tenth", "a million reasons",
        "hundreds of thousands", "Oh, one more point", "a twenty-year-old", "It cost $5 in 1984.",
        "- ... --", "at one point he left"}) {
    EXPECT_EQ(in_figures(text), text);
  }
  EXPECT_EQ(in_figures("ten eleven twelve"), "ten eleven 12");
  EXPECT_EQ(in_figures("ten huis", "nl"), "ten huis");
}

TEST(Digits, AFigureKeepsTheTimeOfItsWords) {
  Segment segment{.text = "Pay forty two dollars, please",
                  .words = {{0, 1, "Pay", 1},
                            {1, 2, "forty", 0.9},
                            {2, 3, "two", 0.5},
                            {3, 4, "dollars,", 1},
                            {5, 6, "please", 1}}};
  assembly::respell(segment, with_digits(), "");
  EXPECT_EQ(segment.text, "Pay $42, please");
  EXPECT_THAT(segment.words, testing::ElementsAre(Word{0, 1, "Pay", 1}, Word{1, 4, "$42,", 0.5},
                                                  Word{5, 6, "please", 1}));
}

TEST(ChineseScript, FollowsTheTagAndTheWordsAroundACharacter) {
  const auto written = [](const char* tag, Segment segment) {
    assembly::respell(
        segment,
        {.asked = std::make_shared<TranscribeOptions>(), .script = text::LanguageTag(tag).script},
        "zh");
    return segment;
  };
  EXPECT_EQ(written("zh-CN", {.text = "這個 GPU 很貴。"}).text, "这个 GPU 很贵。");
  EXPECT_EQ(written("zh_hans_TW", {.text = "這個"}).text, "这个");
  EXPECT_EQ(written("zh", {.text = "這个"}).text, "這个");
  const Segment hair =
      written("ZH-tw", {.text = "头发发展", .words = {{0, 1, "头"}, {1, 2, "发"}, {2, 3, "发展"}}});
  EXPECT_EQ(hair.text, "頭髮發展");
  EXPECT_EQ(hair.words.at(1), (Word{1, 2, "髮"}));
  EXPECT_EQ(text::LanguageTag("pt-BR").code, "pt");
}

}  // namespace
}  // namespace pinna::test

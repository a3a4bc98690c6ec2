#include <gmock/gmock.h>

#include "editing/fillers.hpp"
#include "editing/spellings.hpp"
#include "pinna/word_lists.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "text/figures.hpp"

namespace pinna::test {
namespace {

TEST(Fillers, GoWithTheirCommasAndPassOnTheirCapital) {
  for (const auto& [said, clean] : std::vector<std::pair<const char*, const char*>>{
           {"Uh, so I, um, think so.", "So I think so."},
           {"Well, um, I do. Um. Uh, yes, uh.", "Well, I do. Yes."},
           {"I UH THINK SO", "I THINK SO"},
           {"Uh-huh, the ER has 5 mm of it.", "Uh-huh, the ER has 5 mm of it."},
           {"Um...", ""}})
    EXPECT_EQ(editing::without_fillers(said, "en"), clean);
}

TEST(Fillers, OfEnglishAreWordsElsewhere) {
  for (const char* language : {"de", ""})
    EXPECT_EQ(editing::without_fillers("Er kommt, äh, um acht.", language), "Er kommt um acht.");
  EXPECT_EQ(editing::without_fillers("and um that", ""), "and that");
}

std::string respelled(const char* text, const std::vector<std::string>& rules,
                      const std::vector<std::string>& hotwords = {}) {
  return editing::Spellings(rules, hotwords)(text);
}

TEST(Spellings, MatchWholeWordsInAnyCaseOnce) {
  EXPECT_EQ(respelled("Color, colorful (COLOR).", {"color = colour"}),
            "Colour, colorful (Colour).");
  EXPECT_EQ(respelled("a b", {"a => b", "b\tc"}), "b c");
  EXPECT_EQ(respelled("new york city", {"new york,NY", "New York City;NYC"}), "NYC");
  EXPECT_EQ(respelled("we'll, we", {"well = x", "we = y"}), "we'll, y");
  EXPECT_EQ(respelled("in washington dc.", {"\"Washington, D.C.\""}), "in Washington, D.C.");
  EXPECT_EQ(respelled("去北经了", {"北经 = 北京"}), "去北京了");
}

TEST(Spellings, OfHotwordsChangeOnlyWhatIsSurelyTheirs) {
  const std::vector<std::string> hotwords{"TeamViewer", "Therapist", "US", "Will", "iOS", "NVIDIA"};
  EXPECT_EQ(respelled("team viewer's, Teamviewer, team. Viewer", {}, hotwords),
            "TeamViewer's, TeamViewer, team. Viewer");
  EXPECT_EQ(respelled("the rapist will tell us of ios at Nvidia", {}, hotwords),
            "the rapist will tell us of iOS at NVIDIA");
  EXPECT_EQ(respelled("Kubernetes", {}, {"KUBERNETES"}), "Kubernetes");
}

TEST(Spellings, AreReadAsASpreadsheetSavesThemAndABadLineIsNamed) {
  const Scratch scratch;
  EXPECT_THAT(read_spellings(scratch.write("a.csv", "\xEF\xBB\xBF# Ours\r\ngray,grey,,\r\n\r\n")),
              testing::ElementsAre("gray,grey"));
  for (const char* wrong : {"a = b\n= c", "a = b\nc,d,e", "a = b\nc =", "a\n\xFF"}) {
    EXPECT_THAT([&] { return read_spellings(scratch.write("b.txt", wrong)); },
                fails_with(ErrorCode::invalid_argument, "line 2"));
  }
}

TEST(Figures, NeverDoubleACurrency) {
  const auto first = [](const std::vector<std::string>& words) {
    return text::find_figures(words).at(0).text;
  };
  EXPECT_EQ(first({"EUR", "seventeen", "billion", "euros"}), "17");
  EXPECT_EQ(first({"$five", "dollars"}), "$5");
  EXPECT_EQ(first({"$", "five", "dollars"}), "5");
  EXPECT_EQ(first({"EUR", "five", "dollars"}), "$5");
}

}  // namespace
}  // namespace pinna::test

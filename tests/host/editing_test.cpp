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
           {"If you go, um, we will too.", "If you go, we will too."},
           {"Apples, uh, pears and, um, the, uh, plums", "Apples, pears and the plums"},
           {"I do, um, but we left, uh; so?", "I do, but we left; so?"},
           {"Um, iPhones sell.", "iPhones sell."},
           {"Um, uh, so it is.", "So it is."},
           {"It was 20 um dollars, 5, uh, 6.", "It was 20 dollars, 5, 6."},
           {R"(He said, "Um, no, uh." Then "um" again.)", R"(He said, "No." Then "um" again.)"},
           {"I — uh — think—um—so, we left -- uh -- no.", "I think so, we left -- no."},
           {"Mm, I... um... think (uh) so, um,", "I... think so,"},
           {"Um...", ""}})
    EXPECT_EQ(editing::without_fillers(said, "en"), clean);
  EXPECT_EQ(editing::without_fillers("Эм, да.", "ru"), "Да.");
  EXPECT_EQ(editing::without_fillers("Heu, oui, euh ?", "fr"), "Oui ?");
}

TEST(Fillers, AreNoNamesUnitsOrAnswers) {
  for (const char* said : {"It is five mm wide, or six mm.", "Umm Qasr is near Umm Said.",
                           "Ask Dr. Uh, or Mr Um.", "Uh huh, uh oh. Mm hmm."})
    EXPECT_EQ(editing::without_fillers(said, "en"), said);
  for (const char* language : {"de", ""})
    EXPECT_EQ(editing::without_fillers("Heu ist das Heu.", language), "Heu ist das Heu.");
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
            "Colour, colorful (colour).");
  EXPECT_EQ(respelled("a b", {"a => b", "b\tc"}), "b c");
  EXPECT_EQ(respelled("new york city", {"new york,NY", "New York City;NYC"}), "NYC");
  EXPECT_EQ(respelled("we'll, we", {"well = x", "we = y"}), "we'll, y");
  EXPECT_EQ(respelled("in washington dc.", {"\"Washington, D.C.\""}), "in Washington, D.C.");
  EXPECT_EQ(respelled("去北经了", {"北经 = 北京"}), "去北京了");
}

TEST(Spellings, WithStopsLeaveOrdinaryWordsAndNumbersAlone) {
  const std::vector<std::string> dotted{"U.S.", "I.T.", "U.S. Open", ".NET", "Web 1.5", "Node.js"};
  for (const char* text : {"Tell us it is net. It is web 15, so let us open it.", "TELL US",
                           "In the U.S.A., .NET and I.T. won."}) {
    EXPECT_EQ(respelled(text, dotted), text);
    EXPECT_EQ(respelled(text, {}, dotted), text);
  }
  EXPECT_EQ(respelled("The US, u.s. and u s use .net and node js", dotted),
            "The U.S., U.S. and U.S. use .NET and Node.js");
  EXPECT_EQ(respelled("15, 1 5, 1.5, 1.5.2, 5,000 or 5", {"1.5 = x", "5 = y"}),
            "15, 1 y, x, 1.5.2, 5,000 or y");
  EXPECT_EQ(respelled("no, No. 5", {"No. = Number"}), "no, Number 5");
  EXPECT_EQ(respelled("U.S. Army in the U.S. We left the U.S.", {"U.S. = US"}),
            "US Army in the US. We left the US.");
}

TEST(Spellings, NeitherDoubleAWordNorMoveACapital) {
  EXPECT_EQ(respelled("Jersey is new jersey, New Jersey.", {"Jersey = New Jersey"}),
            "New Jersey is New Jersey, New Jersey.");
  for (const char* rule : {"OK = okay", "ok = okay"})
    EXPECT_EQ(respelled("OK, it is OK. OK?", {rule}), "Okay, it is okay. Okay?");
  EXPECT_EQ(respelled("THE COLOR RED", {"color = colour"}), "THE COLOUR RED");
  EXPECT_EQ(respelled("Iphone and apple", {}, {"iPhone", "Apple"}), "iPhone and Apple");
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

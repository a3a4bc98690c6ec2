#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "base/strings.hpp"
#include "pinna/evaluation.hpp"
#include "scoring/edit_path.hpp"
#include "scoring/error_counts.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

TEST(Normalizer, BasicDropsCaseAndPunctuationInAnyScript) {
  EXPECT_EQ(normalize(" It’s  well-known: ÉCOUTE,\tStraße! ", Normalizer::basic),
            "its well known écoute strasse");
  EXPECT_EQ(normalize("日 本、ＯＫ。नमस्ते", Normalizer::basic), "日本 ok नमस्ते");
  EXPECT_EQ(normalize(" It's\u00A0 so. ", Normalizer::none), "It's so.");
  EXPECT_THAT(scoring::score_words("its 日本", "so its 日木", Normalizer::basic).words,
              testing::FieldsAre(1, 0, 1, 3));
}

TEST(Normalizer, EnglishGivesSpokenAndWrittenFormsOneSpelling) {
  const std::vector<std::array<std::string, 3>> cases{
      {"Mr. and Mrs. Smith's Dr.", "MISTER AND MISSUS SMITHS DOCTOR",
       "mister and missus smiths doctor"},
      {"I won't, can’t; it's he'd", "I will not cannot it is he would",
       "i will not can not it is he would"},
      {"she's been, um, [music] gone", "she has been <unk> gone", "she has been gone"},
      {"1,234,567", "one million two hundred thirty-four thousand five hundred and sixty-seven",
       "1234567"},
      {"100 or 1500", "a hundred or fifteen hundred", "100 or 1500"},
      {"in 1984, 1905 or 2007",
       "in nineteen eighty-four nineteen oh five or two thousand and seven",
       "in 1984 1905 or 2007"},
      {"the 21st, 12th and 103rd", "the twenty-first twelfth and one hundred third",
       "the 21st 12th and 103rd"},
      {"the 1990s", "the nineteen nineties", "the 1990s"},
      {"3.05%", "three point oh five per cent", "3.05 percent"},
      {"$5.20 & £1", "five dollars and twenty cents and one pound",
       "5 dollars 20 cents and 1 pounds"},
      {"$5 million, $2.5 billion", "five million dollars two point five billion dollars",
       "5000000 dollars 2.5 billion dollars"},
      {"3 hundred thousand or 1,000,002", "three hundred thousand or a million and two",
       "300000 or 1000002"},
      {"1, 2 and 3", "one two and three", "1 2 and 3"},
      {"2000 and 3000", "two thousand and three thousand", "2000 and 3000"}};
  for (const auto& [written, spoken, normal] : cases) {
    EXPECT_EQ(normalize(written, Normalizer::english), normal);
    EXPECT_EQ(normalize(spoken, Normalizer::english), normal);
  }
}

TEST(Evaluation, CountsEveryRowOfTheReference) {
  const Scratch scratch;
  const auto reference = scratch.write("truth.csv",
                                       "id,path,text\n"
                                       "a,a.wav,The cat sat on the mat.\n"
                                       "b,x/1.wav,never heard\n"
                                       "c,y/1.wav,right\n"
                                       "d,d.wav,it failed here\n"
                                       "e,old/e.wav,moved\n");
  const auto results = scratch.write("out.jsonl", R"({"id":"a","text":"a cat on the mat now"}
{"file":"y/1.wav","text":"Right!"}
{"file":"d.wav","error":{"code":"io"}}
{"file":"new/e.wav","text":"moved"}
{"file":"other.wav","text":"stray"}
{"file":"x/1.w)");
  const Evaluation scores = evaluate(results, reference);
  EXPECT_THAT(scores.words, testing::FieldsAre(1, 6, 1, 13));
  EXPECT_EQ(render(Format::txt, scores).substr(render(Format::txt, scores).find("5 rows")),
            "5 rows\n"
            "1 missing, and counted as deleted: b\n"
            "1 failed, and counted as deleted: d\n"
            "1 results of no row\n"
            "1 unreadable lines\n\n"
            "a  50.00% of 6 words: 1 substituted, 1 deleted, 1 inserted\n"
            "  said  the cat sat on the mat ***\n"
            "  heard a   cat *** on the mat now\n"
            "        S       D              I\n");
  EXPECT_THAT([&] { evaluate(results, scratch.write("list", "a.wav")); },
              fails_with(ErrorCode::invalid_argument, "no rows with a \"text\""));
}

TEST(Evaluation, NamesIncompleteResultsAndKeepsEachGroup) {
  const Scratch scratch;
  const auto rows = scratch.write("rows.jsonl",
                                  R"({"file":"a","text":"x","who":"p","complete":false,"turns":[]}
{"file":"b","text":"y","who":"q","complete":true,"turns":[]})");
  const Evaluation scores = evaluate(rows, rows, {.by = "who"});
  EXPECT_THAT(scores.incomplete, testing::ElementsAre("a"));
  EXPECT_THAT(render(Format::txt, scores), testing::HasSubstr("1 incomplete"));
  EXPECT_THAT(render(Format::jsonl, scores),
              testing::ContainsRegex(R"("incomplete":1.*"groups":."p":."wer".*"q":."wer")"));
  const auto truth =
      scratch.write("t.rttm", "SPEAKER a 1 0 4 <NA> <NA> x\nSPEAKER b 1 0 4 <NA> <NA> x\n");
  EXPECT_THAT(evaluate_speakers(rows, truth).incomplete, testing::ElementsAre("a"));
}

std::size_t plain_distance(scoring::Symbols reference, scoring::Symbols heard) {
  std::vector<std::size_t> row(heard.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const std::uint32_t symbol : reference) {
    for (std::size_t diagonal = row[0]++, j = 1; j < row.size(); ++j) {
      const std::size_t paired = diagonal + (symbol == heard[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min(paired, std::min(row[j], row[j - 1]) + 1));
    }
  }
  return row.back();
}

// A passage that is moved takes the path far from the diagonal, and to the edge of its band.
TEST(EditPath, IsAShortestOneAtAnyErrorRate) {
  using enum scoring::Edit;
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const std::size_t alphabet = 2 + (random() % 30);
    const auto any = [&] { return static_cast<std::uint32_t>(random() % alphabet); };
    std::vector<std::uint32_t> said(round < 3 ? 4400 : 1 + (random() % 300));
    std::ranges::generate(said, any);
    std::vector<std::uint32_t> heard;
    const std::size_t percent = std::array{0, 1, 10, 40, 100}.at(round % 5);
    for (const std::uint32_t symbol : said) {
      if (random() % 100 >= percent)
        heard.push_back(symbol);
      else
        std::generate_n(std::back_inserter(heard), random() % 3, any);
    }
    if (round % 2 == 0) std::ranges::rotate(heard, heard.begin() + (std::ssize(heard) / 7));
    if (round % 3 == 0) heard.resize(heard.size() * 4 / 5);
    if (round % 4 == 0) said.swap(heard);
    std::size_t i = 0;
    std::size_t j = 0;
    std::size_t errors = 0;
    for (const scoring::Edit edit : scoring::edit_path(said, heard, alphabet)) {
      ASSERT_TRUE(edit != match || said.at(i) == heard.at(j));
      errors += edit == match ? 0 : 1;
      i += edit == insertion ? 0 : 1;
      j += edit == deletion ? 0 : 1;
    }
    EXPECT_EQ(std::tuple(i, j, errors),
              std::tuple(said.size(), heard.size(), plain_distance(said, heard)))
        << round;
  }
}

TEST(Rttm, IsReadAsOtherProgramsWriteIt) {
  const Scratch scratch;
  const auto heard = scratch.write("h.rttm", "SPEAKER a 1 0.5 4 <NA> <NA> x <NA> <NA>");
  for (const char* content :
       {"SPEAKER\u00A0a\u00A01\u00A00.5\u00A04\u00A0<NA>\u00A0<NA>\u00A0Zoë",
        "\n SPEAKER\ta\t1\t.5\t4e0\t<NA>\t<NA>\t1\t0.9\n",
        "SPEAKER a 1 0.5 2 <NA> <NA> Zoë\nSPEAKER a 1 2.5 2 <NA> <NA> Zoe\u0308",
        ";; a note\nSPKR-INFO a 1 <NA> <NA> <NA> unknown y <NA>\nspeaker a A 0.5 4 <NA> <NA> y"}) {
    EXPECT_THAT(evaluate_speakers(heard, scratch.write("truth", content), 0).errors,
                testing::FieldsAre(0, 0, 0, 4))
        << content;
  }
}

TEST(Rttm, ALineThatMightBeMisreadIsRefused) {
  const Scratch scratch;
  for (const char* line :
       {"SPEAKER a 1 0 4 <NA> <NA> Speaker 1", "SPEAKER a 1 0 4 <NA> <NA> Ann Lee <NA> <NA>",
        "SPEAKER call 2 1 0 4 <NA> <NA> 0.5", "SPEAKER a 1 0 0:10 <NA> <NA> x",
        "SPEAKER a 1 0 4s <NA> <NA> x", "SPEAKER a 1 -1 4 <NA> <NA> x",
        "SPEAKER a 1 0 nan <NA> <NA> x", "SPEAKER a 1 0 4 x <NA> <NA> <NA>", "SPEAKER a 1 0",
        "SPEAKER,a,1,0,4,<NA>,<NA>,x", "SPEKAER a 1 0 4 <NA> <NA> x", "NOSCORE a 1 0 4"}) {
    const auto file = scratch.write("t.rttm", concat("SPEAKER a 1 5 1 <NA> <NA> x\n", line));
    EXPECT_THAT([&] { evaluate_speakers(file, file); },
                fails_with(ErrorCode::invalid_argument, "line 2"))
        << line;
  }
}

TEST(SpeakerScores, AreOnTheClockOfAClipThatIsCutOrOfThePart) {
  const Scratch scratch;
  const auto heard = scratch.write(
      "heard.jsonl", R"({"file":"c.wav","text":"","turns":[{"start":0,"end":4,"speaker":"A"}]})");
  const auto truth = scratch.write(
      "m.jsonl", R"({"path":"c.wav","start":100,"end":104,"rttm_filepath":"c.rttm"})");
  for (const char* start : {"0", "100"}) {
    scratch.write("c.rttm", concat("SPEAKER c 1 ", start, " 4 <NA> <NA> Ann <NA> <NA>\n"));
    const SpeakerErrors errors = evaluate_speakers(heard, truth, 0).errors;
    EXPECT_TRUE(errors.speech == 4 && errors.rate() == 0) << start;
  }
}

}  // namespace
}  // namespace pinna::test

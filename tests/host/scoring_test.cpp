#include <gmock/gmock.h>

#include "pinna/evaluation.hpp"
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

}  // namespace
}  // namespace pinna::test

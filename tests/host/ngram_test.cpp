#include <gtest/gtest.h>
#include <zlib.h>

#include <numbers>

#include "base/file.hpp"
#include "pinna/word_lists.hpp"
#include "search/arpa.hpp"
#include "search/word_scorer.hpp"
#include "support/arpa.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "text/plain_words.hpp"

namespace pinna::test {
namespace {

class Arpa : public testing::Test {
 protected:
  static std::string with(const std::string& from, const std::string& to) {
    std::string text = kArpa;
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
      text.replace(at, from.size(), to);
    }
    return text;
  }

  std::string gzipped(std::string_view text) {
    gzFile file = gzopen((scratch_ / "packed").c_str(), "wb");
    gzwrite(file, text.data(), text.size());
    gzclose(file);
    return read_file(scratch_ / "packed");
  }

  double score(const std::string& content, std::string_view text = "the cat") {
    return text_logprob(search::read_arpa(scratch_.write("m.arpa", content)), text) /
           std::numbers::ln10;
  }

  Scratch scratch_;
};

TEST_F(Arpa, BacksOffAndIgnoresCaseAndPunctuation) {
  EXPECT_NEAR(score(kArpa, "THE, cat!"), -0.1 - 0.2 - 1, 1e-5);
  EXPECT_NEAR(score(kArpa, "the Cot"), -0.1 - 0.25 - 3 - 1, 1e-5);
  EXPECT_NEAR(score(kArpa, "ca"), -0.5 - 4 - 3 - 1, 1e-5);
  EXPECT_NEAR(score(kArpa, "cats"), -0.5 - 4 - 3 - 1, 1e-5);
  EXPECT_NEAR(score(with("-3 cot", "-0.5 cat")), -1.3, 1e-5) << "the form that is likeliest here";
}

TEST_F(Arpa, IsTheSameHoweverItWasSaved) {
  for (const std::string& content :
       {with("\n", "\r\n"), with(" ", "\t"), with("=", " = "), with("\\end\\\n", "\\end\\"),
        with("-99", "-inf"), "\xEF\xBB\xBF" + std::string(kArpa),
        "A comment.\n\n" + std::string(kArpa), gzipped(kArpa)}) {
    EXPECT_NEAR(score(content), -1.3, 1e-5) << content;
  }
}

TEST_F(Arpa, NamesTheLineOfAFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {with("-2 CAT", "x CAT"), "line 10: \"x CAT\" is no 1-gram"},
      {with("-2 CAT", "nan CAT"), "line 10: \"nan CAT\" has a weight"},
      {with("cot", "c\xF6t"), "line 11: the word is not in UTF-8"},
      {with("The CAT", "The DOG"), "line 15: \"-0.2 The DOG\" has a word"},
      {with("2=2", "2=1"), "line 15: there are more 2-grams"},
      {with("2=2", "2=3"), "line 17: there are 2 2-grams"},
      {with("2=2", "2=99999999999"), "line 3: the file is too short"},
      {with("\\end\\\n", ""), "line 17: the file ends"},
      {gzipped(kArpa).substr(0, 60), "cut short"},
      {"mmap lm x", "binary"},
      {std::string(3 << 20, 'x'), "longer than the limit"},
      {"", "no ARPA file"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&] { score(each.first); },
                fails_with(ErrorCode::bad_model, "m.arpa", each.second));
  }
}

TEST(Lexicon, IsTheFirstWordOfEachLine) {
  const Scratch scratch;
  EXPECT_THAT(read_lexicon(scratch.write("a",
                                         "\xEF\xBB\xBF"
                                         "cat\tc a t |\r\n\n# no\nREAD(2) R EH D\ndog,12")),
              testing::ElementsAre("cat", "READ", "dog"));
  EXPECT_THAT([&] { return read_lexicon(scratch.write("b", "a\n\xE9\n")); },
              fails_with(ErrorCode::invalid_argument, "line 2", "UTF-8"));
}

TEST(PlainText, IsCasedAsASentence) {
  EXPECT_EQ(text::sentence_case("ÉCOUTE I'M IN IT AS I AM I"), "Écoute I'm in it as I am I");
  EXPECT_TRUE(text::has_both_cases("In"));
  EXPECT_FALSE(text::has_both_cases("IT'S 4"));
}

}  // namespace
}  // namespace pinna::test

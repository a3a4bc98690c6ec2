#include <gmock/gmock.h>

#include <set>

#include "search/transducer/steering.hpp"
#include "text/language_samples.hpp"
#include "text/unicode.hpp"

namespace pinna::test {
namespace {

// A token for each character of the samples, whose weights point towards the samples that have it.
class LanguagePriors : public testing::Test {
 protected:
  static constexpr std::size_t kWidth = 32;

  LanguagePriors() {
    std::set<std::string> characters;
    for (const auto& sample : text::language_samples()) {
      for (const char32_t character : text::decode_utf8(sample.text)) {
        characters.insert(text::encode_utf8({&character, 1}));
      }
    }
    alphabet_.spellings.assign(characters.begin(), characters.end());
  }

  std::vector<float> weights() {
    ++reads_;
    std::vector<float> values(alphabet_.spellings.size() * kWidth);
    for (std::size_t token = 0; token < alphabet_.spellings.size(); ++token) {
      for (std::size_t at = token * kWidth; const auto& sample : text::language_samples()) {
        values[at++] = sample.text.find(alphabet_.spellings[token]) == std::string::npos ? 0 : 1;
      }
    }
    return values;
  }

  search::WindowOptions steered(const char* language) {
    search::WindowOptions window{.language = language};
    steering_.apply({}, window);
    return window;
  }

  [[nodiscard]] std::size_t id(const char* spelling) const {
    return std::ranges::find(alphabet_.spellings, spelling) - alphabet_.spellings.begin();
  }

  search::Alphabet alphabet_;
  int reads_ = 0;
  search::TransducerSteering steering_{alphabet_, [this] { return weights(); }, kWidth};
};

TEST_F(LanguagePriors, PutABoundedCostOnTheTokensOfOtherLanguages) {
  const auto german = steered("deu").prior;
  ASSERT_NE(german, nullptr);
  EXPECT_EQ(german->in_doubt[id("ß")], 0);
  EXPECT_EQ(german->in_doubt[id(",")], 0);
  EXPECT_LT(german->in_doubt[id("ħ")], -5);
  EXPECT_EQ(std::ranges::min(german->in_doubt), -7);
  EXPECT_EQ(german->always[id("ħ")], 0);
  EXPECT_LT(german->always[id("ж")], -1000);
  EXPECT_EQ(german->leads.size(), 24 * kWidth);
}

TEST_F(LanguagePriors, AskForAMarginOverEnglishAlone) {
  EXPECT_EQ(std::ranges::count(steered("fr").prior->margins, 0), 19);
  EXPECT_THAT(steered("en").prior->margins, testing::Each(testing::Le(0)));
}

TEST_F(LanguagePriors, LeaveLatinLettersToAWindowThatIsClearlyInAnotherScript) {
  const auto russian = steered("ru").prior;
  EXPECT_EQ(russian->always[id("ж")], 0);
  EXPECT_EQ(russian->always[id("g")], -7);
  EXPECT_LT(russian->in_latin_doubt[id("g")], -1000);
  EXPECT_LT(russian->always[id("λ")], -1000);
  EXPECT_EQ(russian->latin_rivals, 21);
  EXPECT_EQ(russian->leads.size(), 24 * kWidth);
}

TEST_F(LanguagePriors, AreMadeOnceAndOnlyForAGivenLanguage) {
  EXPECT_EQ(steered("").prior, nullptr);
  EXPECT_EQ(reads_, 0);
  EXPECT_EQ(steered("ca").prior, nullptr);
  EXPECT_THAT(steered("fr").warnings, testing::IsEmpty());
  EXPECT_THAT(steered("el").warnings, testing::ElementsAre(testing::HasSubstr("final sigma")));
  EXPECT_EQ(reads_, 1);
}

TEST_F(LanguagePriors, AreNotForAVocabularyOfFewerLanguages) {
  std::erase(alphabet_.spellings, "ж");
  EXPECT_EQ(steered("en").prior, nullptr);
  EXPECT_EQ(reads_, 0);
}

}  // namespace
}  // namespace pinna::test

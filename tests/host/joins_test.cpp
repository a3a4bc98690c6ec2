#include "assembly/joins.hpp"

#include <gmock/gmock.h>

#include "assembly/assembler.hpp"
#include "assembly/sentences.hpp"
#include "assembly/spelling.hpp"
#include "editing/house_style.hpp"

namespace pinna::test {
namespace {

class Vocabulary final : public inference::Model {
 public:
  [[nodiscard]] const inference::Capabilities& capabilities() const override {
    return capabilities_;
  }
  [[nodiscard]] hub::Shape output_shape(std::int64_t /*samples*/) const override { return {}; }
  [[nodiscard]] std::string spelling(std::int32_t token) const override {
    return std::array{" we", " We", " Paris", " paris", "ber", ",", ".", " Dr"}.at(token);
  }

 private:
  inference::Capabilities capabilities_{"", {}};
};

std::string joined(const char* before, const char* after, bool is_common, double pause = 1) {
  constexpr std::int64_t kCut = 160000;
  assembly::Assembler assembler(true);
  std::string streamed;
  for (const Segment& segment :
       assembler.add(0, 0, kCut, {{.start = 5, .end = 9.9, .text = before}})) {
    streamed += segment.text + ' ';
  }
  for (const Segment& segment : assembler.add(
           0, kCut, 3 * kCut, {{.start = 9.9 + pause, .end = 19, .text = after}}, is_common)) {
    streamed += segment.text + ' ';
  }
  EXPECT_EQ(streamed, assembler.take().text + ' ');
  streamed.pop_back();
  return streamed;
}

TEST(Joins, ASentenceThatGoesOnGainsNoStopAndNoCapital) {
  EXPECT_EQ(joined("by rocket.", "and the rest.", false), "by rocket and the rest.");
  EXPECT_EQ(joined("today,", "We saw it.", true), "today, we saw it.");
  EXPECT_EQ(joined("wir sahen", "Über uns", true), "wir sahen über uns");
}

TEST(Joins, RealStopsAndCapitalsStay) {
  EXPECT_EQ(joined("It ended.", "We left.", true), "It ended. We left.");
  EXPECT_EQ(joined("It ended?", "and then", false), "It ended? and then");
  EXPECT_EQ(joined("we saw", "Dr. Chawla", true), "we saw Dr. Chawla");
  EXPECT_EQ(joined("we saw", "Paris", false), "we saw Paris");
  EXPECT_EQ(joined("in the U.S.", "and here", false), "in the U.S. and here");
  EXPECT_EQ(joined("It ended.", "iPhones came", false), "It ended. iPhones came");
  EXPECT_EQ(joined("It ended.", "and then", false, 5), "It ended. and then");
}

TEST(Joins, TakeNoCapitalThatTheHouseStyleGave) {
  const auto may_lose = [](const char* heard) {
    search::WindowOptions options;
    options.asked = std::make_shared<TranscribeOptions>();
    options.style = std::make_shared<editing::HouseStyle>(
        false, editing::Spellings(std::vector<std::string>{"TeamViewer", "color = colour"}));
    Segment segment{.text = heard};
    assembly::respell(segment, options, "en");
    return assembly::may_lose_capital(heard, segment.text, options, "en");
  };
  for (const char* heard : {"We left", "Color is", "Um, we left"})
    EXPECT_TRUE(may_lose(heard)) << heard;
  for (const char* heard : {"Team viewer is", "Um, Paris is"})
    EXPECT_FALSE(may_lose(heard)) << heard;
}

// Each token takes a second. Returns the sentences' numbers of tokens.
std::vector<std::size_t> sentence_sizes(std::string_view ids) {
  search::TimedTokens segment;
  for (const char id : ids) {
    segment.tokens.push_back({id - '0', 0, {segment.end, segment.end + 1}});
    segment.end += 1;
  }
  std::vector<std::size_t> sizes;
  for (const auto& sentence : assembly::split_sentences(Vocabulary(), segment))
    sizes.push_back(sentence.tokens.size());
  return sizes;
}

TEST(Sentences, EndAtAStopWithoutAPauseAndLongOnesAtAComma) {
  EXPECT_THAT(sentence_sizes("106126"), testing::ElementsAre(3, 3));
  EXPECT_THAT(sentence_sizes("17626"), testing::ElementsAre(5));
  EXPECT_THAT(sentence_sizes("12606"), testing::ElementsAre(5));
  EXPECT_THAT(sentence_sizes("10000050000000000006"), testing::ElementsAre(7, 13));
}

TEST(Sentences, AreJoinedAcrossPausesAndWindowsOnlyInPunctuatedText) {
  const auto count = [](const char* before, const char* after, double pause) {
    assembly::Assembler assembler(true, false, true);
    assembler.add(0, 0, 160000, {{.start = 5, .end = 9.9, .text = before}});
    assembler.add(0, 160000, 480000, {{.start = 9.9 + pause, .end = 16, .text = after}});
    assembler.finish();
    return assembler.take().segments.size();
  };
  EXPECT_EQ(count("We went to", "the sea.", 1), 1);
  EXPECT_EQ(count("We went to", "the sea.", 3), 2);
  EXPECT_EQ(count("We went.", "It rained.", 1), 2);
  EXPECT_EQ(count("WE WENT TO", "THE SEA", 1), 2);
}

TEST(Joins, ACommonWordIsAWholeTokenWhoseSmallFormComesFirst) {
  const auto is_common = [](std::vector<search::Token> tokens) {
    return assembly::opens_with_common_word(Vocabulary(), {{{0, 1, std::move(tokens)}}});
  };
  EXPECT_TRUE(is_common({{1}, {5}}));
  EXPECT_FALSE(is_common({{1}, {4}}));
  EXPECT_FALSE(is_common({{2}}));
}

}  // namespace
}  // namespace pinna::test

#include "assembly/joins.hpp"

#include <gmock/gmock.h>

#include "assembly/assembler.hpp"

namespace pinna::test {
namespace {

class Vocabulary final : public inference::Model {
 public:
  [[nodiscard]] const inference::Capabilities& capabilities() const override {
    return capabilities_;
  }
  [[nodiscard]] hub::Shape output_shape(std::int64_t /*samples*/) const override { return {}; }
  [[nodiscard]] std::string spelling(std::int32_t token) const override {
    return std::array{" we", " We", " Paris", " paris", "ber", ","}.at(token);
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

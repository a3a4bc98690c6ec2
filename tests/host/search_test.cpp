#include <gmock/gmock.h>

#include "search/autoregressive/segments.hpp"
#include "search/ctc/greedy.hpp"
#include "search/timing/alignment.hpp"
#include "search/whisper/grammar.hpp"
#include "support/scripted_whisper.hpp"

namespace pinna::test {
namespace {

using search::TokenRange;

std::vector<search::Token> tokens_of(const std::vector<std::int32_t>& ids) {
  std::vector<search::Token> tokens(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) tokens[i].id = ids[i];
  return tokens;
}

auto spans(double start, double end, std::size_t tokens) {
  return testing::FieldsAre(testing::DoubleNear(start, 1e-9), testing::DoubleNear(end, 1e-9),
                            testing::SizeIs(tokens));
}

TEST(WhisperGrammar, KeepsTimestampsPairedAndRising) {
  Ids said;
  const auto expect_then = [&](TokenRange text, TokenRange time, std::int32_t next) {
    const search::Query query =
        search::WhisperGrammar(small_rules(), {}).query_after(tokens_of(said));
    EXPECT_THAT(query.ranges, testing::ElementsAre(text, time));
    EXPECT_EQ(query.banned.size(), said.empty() ? 2 : 1);
    said.push_back(next);
  };
  expect_then({}, {kTime, kTime + 51}, kTime + 5);
  expect_then({0, kEnd + 1}, {}, 3);
  expect_then({0, kEnd + 1}, {kTime + 6, kTime + 1501}, kTime + 60);
  expect_then({kEnd, kEnd + 1}, {kTime + 60, kTime + 1501}, kTime + 60);
  expect_then({0, kEnd + 1}, {}, 3);
}

TEST(WhisperSegments, AreWholeWhenTheLastIsClosed) {
  const auto heard = split_at_timestamps(
      small_rules(), tokens_of({kTime, 1, 2, kTime + 100, kTime + 150, 3, kTime + 200, kEnd}), 30);
  EXPECT_THAT(heard.segments, testing::ElementsAre(spans(0, 2, 2), spans(3, 4, 1)));
  EXPECT_FALSE(heard.resume_at);
}

TEST(WhisperSegments, AskToResumeWhereTheModelStoppedShort) {
  for (const auto& tail : {std::vector{kTime + 110, kEnd}, {kTime + 110, 3, 3}, {}}) {
    std::vector ids{kTime, 1, kTime + 100};
    ids.insert(ids.end(), tail.begin(), tail.end());
    const auto heard = split_at_timestamps(small_rules(), tokens_of(ids), 30);
    EXPECT_THAT(heard.segments, testing::ElementsAre(spans(0, 2, 1)));
    EXPECT_EQ(heard.resume_at, 2.0);
  }
}

TEST(WhisperSegments, KeepUnclosedTextWhenThereIsNothingToResumeFrom) {
  const auto heard = split_at_timestamps(small_rules(), tokens_of({1, 2, 3, kEnd}), 7);
  EXPECT_THAT(heard.segments, testing::ElementsAre(spans(0, 7, 3)));
  EXPECT_FALSE(heard.resume_at);
}

TEST(CtcGreedy, CollapsesRepeatsAndSplitsOnlyAtPausesBetweenWords) {
  const search::Alphabet alphabet{{"", " ", "", "", "", "a", "b", "c"}, 0, 1, 0.2};
  const auto frames = tokens_of({1, 5, 5, 0, 0, 0, 5, 1, 6, 1, 0, 0, 7, 7, 1});
  const search::WindowResult heard{group_tokens(alphabet, collapse_frames(alphabet, frames), true)};
  ASSERT_THAT(heard.segments, testing::ElementsAre(spans(0.2, 1.8, 4), spans(2.4, 2.8, 1)));
  EXPECT_EQ(heard.segments[0].tokens[2].id, 1);
  EXPECT_THAT(heard.segments[1].tokens[0].time,
              testing::FieldsAre(testing::DoubleEq(2.4), testing::DoubleEq(2.8)));
}

TEST(Alignment, FollowsTheAttentionPastAStrayPeak) {
  const std::vector<std::size_t> firsts{0, 10, 16, 32, 40};
  std::vector<float> scores(4 * 40, 0.001F);
  for (std::size_t row = 0; row < 4; ++row) {
    std::fill_n(&scores[(row * 40) + firsts[row]], firsts[row + 1] - firsts[row], 0.1F);
  }
  scores[(3 * 40) + 20] = 0.5F;
  search::Alignment alignment(4, 40);
  alignment.add(scores);
  EXPECT_THAT(alignment.first_frames(0, 4), testing::ElementsAre(0, 10, 16, 32));
  EXPECT_THAT(search::Alignment(3, 1).first_frames(0, 3), testing::ElementsAre(0, 0, 0));
}

}  // namespace
}  // namespace pinna::test
